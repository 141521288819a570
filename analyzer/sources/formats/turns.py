"""Lets a transcript say who speaks, in place of the sound."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.setup.meeting import Meeting, Participant
from analyzer.setup.meeting_file import ids_by_key
from analyzer.setup.sheets import key
from analyzer.sources.feed import Feed, Link, Wrapped
from analyzer.sources.formats.transcripts import UNNAMED, NamedTurn, is_label, read_turns
from bridge.errors import UserError
from bridge.messages import Event

type Matcher = Callable[[Mapping[str, Floats]], dict[str, str]]

CLOSING_S = 5  # a transcript that ends this near the meeting's end needs no remark

log = logging.getLogger(__name__)


def with_turns(meeting: Meeting, feeds: Sequence[Feed]) -> tuple[list[Feed], list[str]]:
    """Return feeds whose events say who speaks, and what the user must know about that."""
    assert meeting.turns
    path, notices = Path(meeting.turns), []

    def match(labels: Mapping[str, Floats]) -> dict[str, str]:
        from analyzer.sources.formats.transcript_labels import matched_labels

        found = {} if meeting.live else matched_labels(labels, meeting.roster(), feeds)
        if pairs := ", ".join(f"{label} is {id_}" for label, id_ in found.items()):
            notices.append(f"In {path.name}, by their sound and lips, {pairs}.")
        return found

    speech = speech_by_second(path, meeting.participants, match)
    end_s = max(map(len, speech.values()))
    if not end_s:
        notices.append(f"{path.name} holds no turns, so who speaks is unknown.")
    elif end_s + CLOSING_S < (length_s := max((feed.seconds or 0 for feed in feeds), default=0)):
        notices.append(
            f"{path.name} ends at {timedelta(seconds=end_s)} of {timedelta(seconds=length_s)}, "
            "so who speaks is unknown from then on."
        )
    fed = {id_ for feed in feeds for id_ in feed.participants}
    unfed = [id_ for id_ in speech if id_ not in fed]
    everyone = [*feeds, Unobserved(unfed, end_s)] if unfed else feeds
    return [WithTurns(feed, speech) for feed in everyone], notices


def speech_by_second(
    path: Path, people: Sequence[Participant], match: Matcher | None = None
) -> dict[str, Floats]:
    """Return each person's share of each second spent speaking, to the transcript's end.

    A speaker is known by a person's `speaker`, id or name. `match` finds whose a diarizer's labels
    are. Without it they stay open, like words with no speaker: the others' silence is then NaN.
    """
    ids = ids_by_key(people) | {key(p.speaker): p.id for p in people if p.speaker}
    turns = read_turns(path, ids)
    seconds = math.ceil(max((turn.end_s for turn in turns), default=0))
    strangers = _by(lambda turn: turn.speaker, [t for t in turns if key(t.speaker) not in ids])
    strangers.pop(UNNAMED, None)
    named = {ids.get(key(turn.speaker)) for turn in turns}
    if not named.issuperset(person.id for person in people):
        foreign = match and named == {None}  # as when people were found in a bare video
        labels = {
            who: _shares(own, seconds) for who, own in strangers.items() if is_label(who) or foreign
        }
        found = match(labels) if match and labels else dict.fromkeys(labels, UNNAMED)
        ids |= {key(label): id_ for label, id_ in found.items()}
        strangers = {who: own for who, own in strangers.items() if who not in found}
    spoken = _by(
        lambda turn: ids.get(key(turn.speaker), UNNAMED if not turn.speaker else None), turns
    )
    if unknown := ", ".join(sorted(strangers)):
        if silent := [person.id for person in people if person.id not in spoken]:
            raise UserError(
                f"{path}: no participant is called {unknown}, and {', '.join(silent)} never "
                f'speak; in the meeting file, give whoever it is speaker = "{min(strangers)}"'
            )
        log.warning(f"{path}: leaving out speakers who are not participants: {unknown}")
    open_question = _shares(spoken.get(UNNAMED, []), seconds) > 0
    shares = {person.id: _shares(spoken.get(person.id, []), seconds) for person in people}
    return {id_: np.where(open_question & (own == 0), np.nan, own) for id_, own in shares.items()}


def _by[Key](
    whose: Callable[[NamedTurn], Key], turns: list[NamedTurn]
) -> dict[Key, list[NamedTurn]]:
    groups = defaultdict(list)
    for turn in turns:
        groups[whose(turn)].append(turn)
    return dict(groups)


def _shares(turns: list[NamedTurn], seconds: int) -> Floats:
    """Return the share of each second that the turns cover, counting an overlap once."""
    shares, covered = np.zeros(seconds), 0.0
    for _, start, end in sorted(turns, key=lambda turn: turn.start_s):
        if end > (start := max(start, covered)):
            within = np.arange(int(start), math.ceil(end))
            shares[within] += np.minimum(end, within + 1) - np.maximum(start, within)
            covered = end
    return np.round(shares, 4)


@dataclass
class WithTurns(Wrapped):
    """A feed whose events say who speaks, or that nobody knows."""

    speech: dict[str, Floats]

    def events(self, link: Link) -> Iterator[list[Event]]:
        for events in self.feed.events(link):
            for event in events:
                shares = self.speech[event.participant]
                share = float(shares[event.second]) if event.second < len(shares) else math.nan
                event.speech_unknown = math.isnan(share)
                event.speaking = None if event.speech_unknown else share
            yield events


@dataclass
class Unobserved:
    """A feed for people with no camera or microphone, so that their turns have events to ride."""

    participants: list[str]
    seconds: int
    decodes: bool = False

    def events(self, link: Link) -> Iterator[list[Event]]:
        for second in range(self.seconds):
            yield [Event(participant=id_, second=second) for id_ in self.participants]
