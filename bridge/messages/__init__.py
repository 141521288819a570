"""Typed, versioned messages. On the wire each is JSON."""

from bridge.messages.base import AWAY, SCREEN, Channel, Message
from bridge.messages.control import Control, Hello, Pulse, State, Status
from bridge.messages.event import VOICE_SLOTS, Event, Face, Voice
from bridge.messages.frame import (
    DISCLAIMER,
    DeceiverSet,
    Frame,
    ModelSummary,
    Networks,
    PersonalScore,
    Reason,
    Score,
)
from bridge.messages.game import GameLog, GameRecord, Receipt
from bridge.messages.mark import Mark
from bridge.messages.play import Board, Mission, Proposal
from bridge.messages.roster import Consent, Roster, Seat

__all__ = [
    "AWAY",
    "DISCLAIMER",
    "SCREEN",
    "VOICE_SLOTS",
    "Board",
    "Channel",
    "Consent",
    "Control",
    "DeceiverSet",
    "Event",
    "Face",
    "Frame",
    "GameLog",
    "GameRecord",
    "Hello",
    "Mark",
    "Message",
    "Mission",
    "ModelSummary",
    "Networks",
    "PersonalScore",
    "Proposal",
    "Pulse",
    "Reason",
    "Receipt",
    "Roster",
    "Score",
    "Seat",
    "State",
    "Status",
    "Voice",
]
