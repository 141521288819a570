"""Typed, versioned messages. On the wire each is JSON."""

from bridge.messages.base import AWAY, SCREEN, Channel, Message
from bridge.messages.control import Control, Hello, State, Status
from bridge.messages.event import VOICE_SLOTS, Event, Face, Voice
from bridge.messages.frame import (
    DISCLAIMER,
    Frame,
    ModelSummary,
    Networks,
    PersonalScore,
    Reason,
    Score,
)
from bridge.messages.mark import Mark
from bridge.messages.roster import Roster, Seat

__all__ = [
    "AWAY",
    "DISCLAIMER",
    "SCREEN",
    "VOICE_SLOTS",
    "Channel",
    "Control",
    "Event",
    "Face",
    "Frame",
    "Hello",
    "Mark",
    "Message",
    "ModelSummary",
    "Networks",
    "PersonalScore",
    "Reason",
    "Roster",
    "Score",
    "Seat",
    "State",
    "Status",
    "Voice",
]
