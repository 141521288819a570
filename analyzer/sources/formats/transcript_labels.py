"""Finds whose a diarizer's labels are, from the meeting's own sound and lips."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.common.spool import Spool
from analyzer.engine.attention.speech import SpeechReader
from analyzer.sources.feed import Feed, Link
from bridge.messages import Event, Roster
from bridge.messages.event import VOICE_SLOTS

LISTEN_S = 15 * 60  # at most; it stops once it has heard enough of every label
LEAST_S, ENOUGH_S = 2.0, 12.0  # of a label's speech with no other label's
CLEAR_SHARE = 0.6  # of that, for one person; nobody else may have more than half as much


def matched_labels(
    labels: Mapping[str, Floats], roster: Roster, feeds: Sequence[Feed]
) -> dict[str, str]:
    """Return the id of each label that is clearly someone's. `labels` has shares of seconds."""
    spoken = np.array(list(labels.values())).T[:LISTEN_S]
    alone = spoken * (spoken.sum(axis=1, keepdims=True) == spoken)
    heard_s = alone.cumsum(axis=0)
    last = int((heard_s >= np.minimum(heard_s[-1], ENOUGH_S)).all(axis=1).argmax())

    seconds = Spool(list[Event | None])
    streams = itertools.zip_longest(*(feed.events(Link()) for feed in feeds), fillvalue=())
    for shares, batches in zip(spoken[: last + 1], streams, strict=False):
        events = {event.participant: event for batch in batches for event in batch}
        slots = np.arange(VOICE_SLOTS) < shares[:, None] * VOICE_SLOTS
        for event in events.values():
            if event.voice:  # where it is shared, the labels are its voices
                event.voice.voices = {n: row for n, row in enumerate(slots.tolist(), 1) if any(row)}
        seconds.append([events.get(id_) for id_ in roster.ids])

    reader = SpeechReader(roster)
    for events_of_second in seconds:  # to learn the microphones and the lips
        reader.read(events_of_second, learn=True)
    reader.rewind()
    agreed_s = np.zeros((len(labels), len(roster.ids) + 1))  # the last column stays empty
    for own, events_of_second in zip(alone, seconds, strict=False):
        speaking = np.nan_to_num(reader.read(events_of_second, learn=True))
        agreed_s[:, :-1] += np.minimum(own[:, None], speaking)
    runner_up_s, best_s = np.sort(agreed_s)[:, -2:].T
    clear = best_s >= np.maximum(CLEAR_SHARE * heard_s[last], 2 * runner_up_s).clip(LEAST_S)
    found = zip(labels, agreed_s.argmax(axis=1), clear, strict=True)
    return {label: roster.ids[seat] for label, seat, is_clear in found if is_clear}
