"""Limits on input, each well above real use."""

MAX_PARTICIPANTS = 100
MAX_MEETINGS = 1_000  # on one service
MAX_MARKS = 10_000  # sent to one live meeting
MAX_ID_CHARS = 100
MAX_NAME_CHARS = 200
MAX_MESSAGE_BYTES = 256_000  # sent to the service; an event with every channel is a few kB
MAX_PACKET_BYTES = 4_000_000  # through a broker; a frame for 100 people is under 1 MB
MAX_MESSAGES_PER_S = 2_000  # from one participant; a worker catching up stays below it
MAX_KEPT_S = 3600  # of events that a worker holds for a service that is away
MAX_SAMPLES = 240  # values in one of an event's arrays
MAX_SECOND = 30 * 24 * 3600
MAX_WINDOW_S = 4 * 3600
MAX_PICTURE_PIXELS = 8192 * 4320
