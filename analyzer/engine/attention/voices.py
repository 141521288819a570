"""Ties the voices in one sound to faces, by their lips.

Arrays over people have one more place at the end, for somebody whose lips are not seen.
"""

import itertools
from collections.abc import Mapping
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.attention.lips import LipCues
from analyzer.engine.attention.voice_record import VoiceRecord, lately
from bridge.limits import MAX_PARTICIPANTS

type Shares = Mapping[int, float]  # of a second, for each voice that speaks in it

ANYONE = 0  # all the speech of a sound that was not split: its speaker keeps changing

# In natural logarithms of the odds.
IN_VIEW = 0.2  # for lips that are seen at all, and as much against those that are not
SECOND_VOICE = -1.0  # for one person having two voices, as happens when a voice is split in error
AT_ONCE = -6.0  # at most, if those two speak together ...
AT_ONCE_HALF = 0.1  # ... and half of that if they do for this share of the rarer one's speech
GOES_ON = 3.0  # for whoever had the voice a second ago, while their lips still talk
OTHER_FACE, NO_FACE = -6.0, -3.5  # the most that a tie weighs against what lips do just now

ROUNDS = 4  # in which voices give way to each other
SETTLING_S = 8.0  # the longer a voice has spoken, the less a few seconds change whose it is
HANDOVER_S = 0.25  # voices that overlap for longer are two people's
TOGETHER_S = 1.0  # and so are those that do for this long in all, over any number of handovers
SURE, TOSS_UP = 0.8, 0.6
MOSTLY = 0.75  # of all unseen speech, for a voice to be that of the one person who is out of view
OUT_OF_VIEW = 0.3  # lips seen for less of a voice's speech than this


class Tie(NamedTuple):
    """Whose a voice is, from all that is remembered."""

    chances: Floats  # [n + 1]
    spoken_s: float

    @property
    def owner(self) -> int:
        return int(self.chances.argmax())

    @property
    def has_face(self) -> bool:
        """A voice that has said little is not given to a face on a toss-up."""
        decided = self.spoken_s >= SETTLING_S or float(self.chances.max()) >= TOSS_UP
        return decided and self.owner < len(self.chances) - 1

    @property
    def contenders(self) -> Bools:
        """[n]: whose it may well be."""
        return self.chances[:-1] > 1 - SURE


class Speaker(NamedTuple):
    seat: int  # n for somebody unseen
    chance: float


class VoiceTies:
    def __init__(self, n: int) -> None:
        self._n = n
        self._records: dict[int, VoiceRecord] = {}
        self._recent: dict[int, Floats] = {}
        self._last: dict[int, Speaker] = {}
        self._settled = False
        self.ties: dict[int, Tie] = {}

    def learn(self, cues: LipCues, shares: Shares) -> None:
        for voice in sorted(shares.keys() - {ANYONE}):
            # The latest to speak go last, so that the first has been silent the longest.
            self._records[voice] = record = self._records.pop(voice, None) or VoiceRecord(self._n)
            record.over_s.update({other: _overlap(shares, voice, other) for other in shares})
        while len(self._records) > MAX_PARTICIPANTS:
            del self._records[next(iter(self._records))]
        for voice, record in self._records.items():
            record.add(cues, shares.get(voice, 0.0), sum(shares.values()))

    def settle(self, sharing: Bools) -> None:
        """After the last second, fix the ties for another pass from the start."""
        self._weigh(sharing)
        self._settled, self._recent, self._last = bool(self.ties), {}, {}

    def read(self, cues: LipCues, shares: Shares, sharing: Bools, *, learn: bool) -> Floats:
        """Return [n] shares of the second, for the listed people who are `sharing` the sound."""
        if learn and not self._settled:
            self.learn(cues, shares)
            if shares:
                self._weigh(sharing)
        seen = sharing & ~np.isnan(cues.talking)
        speaking, unknown = np.zeros(self._n), np.zeros(self._n, bool)
        for voice, (seat, chance) in self.speakers(cues, shares, seen, learn=learn).items():
            if seat == self._n:
                record = self._records.get(voice)
                free = sharing & self.voiceless(but=voice)
                unseen = free & ~(record.seen_share > OUT_OF_VIEW if record else seen)
                if unseen.sum() != 1 or chance < SURE or not self._only_unseen(voice):
                    unknown |= unseen if unseen.any() else free
                    continue
                seat = int(unseen.argmax())
            elif (tie := self.ties.get(voice)) and not tie.has_face and chance < TOSS_UP:
                unknown |= (sharing & self.voiceless(but=voice) & ~seen) | tie.contenders
                unknown[seat] = True
                continue
            speaking[seat] += shares[voice]
        return np.where(unknown & (speaking == 0), np.nan, speaking.clip(max=1))

    def speakers(
        self, cues: LipCues, shares: Shares, seen: Bools, *, learn: bool = True
    ) -> dict[int, Speaker]:
        """Return whose each voice is in this second. What lips do just now can overrule a tie."""
        before = self._recent if learn else {}
        recent = {v: lately(before.get(v, 0), cues, share) for v, share in shares.items()}
        if learn:
            self._recent = recent
        evidence = {v: self._prior(v, seen) + np.append(own, 0) for v, own in recent.items()}
        for voice, (seat, _) in self._last.items():
            if (
                learn
                and voice in self.ties.keys() & recent
                and np.append(recent[voice], 0)[seat] > 0
            ):
                evidence[voice][seat] += GOES_ON
        found: dict[int, Speaker] = {}
        for voice in sorted(evidence, key=lambda voice: -_softmax(evidence[voice]).max()):
            for other, (seat, _) in found.items():
                if seat != self._n and _overlap(shares, voice, other) > HANDOVER_S:
                    evidence[voice][seat] = -np.inf
            chances = _softmax(evidence[voice])
            found[voice] = Speaker(int(chances.argmax()), float(chances.max()))
        if learn:
            self._last = {voice: last for voice, last in found.items() if last.chance >= TOSS_UP}
        return found

    def voiceless(self, but: int) -> Bools:
        """Return [n]: who is not known to have some other voice."""
        owners = [
            tie.owner for v, tie in self.ties.items() if v != but and tie.chances.max() > SURE
        ]
        return ~np.isin(np.arange(self._n), owners)

    def spoken_over(self, voice: int) -> Bools:
        """Return [n]: who is known to have a voice that has spoken together with this one."""
        over_s = self._records[voice].over_s
        owners = [
            tie.owner
            for v, tie in self.ties.items()
            if v != voice and tie.chances.max() > SURE and over_s[v] > TOGETHER_S
        ]
        return np.isin(np.arange(self._n), owners)

    def read_s(self, voice: int) -> Floats:
        """Return [n]: for how much of a voice's speech each person's lips were in view."""
        return self._records[voice].seen_share * self._records[voice].spoken_s

    def _prior(self, voice: int, seen: Bools) -> Floats:
        if voice not in self.ties:
            return np.append(np.where(seen, 0, -np.inf), 0)
        chances, spoken_s = self.ties[voice]
        with np.errstate(divide="ignore"):
            prior = np.log(chances / chances.max()) * (1 + spoken_s / SETTLING_S)
        if self._settled and spoken_s > SETTLING_S:
            prior[prior < 0] = -np.inf
        return np.maximum(prior, np.append(np.where(seen, OTHER_FACE, -np.inf), NO_FACE))

    def _weigh(self, sharing: Bools) -> None:
        """Weigh each voice against the others, since a person seldom has two."""
        records, count = self._records.values(), len(self._records)
        evidence = np.zeros((count, self._n + 1))
        for row, record in zip(evidence, records, strict=True):
            found = record.evidence() + IN_VIEW * (2 * record.seen_share - 1)
            row[:-1] = np.where(sharing & (record.seen_share > 0), found, -np.inf)
        spoken_s = np.array([record.spoken_s for record in records])
        over_s = [[record.over_s[other] for other in self._records] for record in records]
        over = np.reshape(over_s, (count, count)) / (np.minimum.outer(spoken_s, spoken_s) + 1)
        clash = AT_ONCE * over / (over + AT_ONCE_HALF)
        clash += SECOND_VOICE * spoken_s / (spoken_s + SETTLING_S)
        np.fill_diagonal(clash, 0)
        # The voice that chooses first may take another's face, so the second longest tries too.
        order = np.argsort(-spoken_s).tolist()
        orders = [order, order[1:] + order[:1]] if count > 1 else [order]
        _, chances = max((_shared_out(evidence, clash, o) for o in orders), key=itemgetter(0))
        self.ties = {v: Tie(chances[i], spoken_s[i]) for i, v in enumerate(self._records)}

    def _only_unseen(self, voice: int) -> bool:
        unseen_s = {v: tie.spoken_s for v, tie in self.ties.items() if tie.owner == self._n}
        return voice not in self.ties or unseen_s.get(voice, 0) > MOSTLY * sum(unseen_s.values())


def _shared_out(evidence: Floats, clash: Floats, order: list[int]) -> tuple[float, Floats]:
    """Let voices choose faces in turn (mean field). Return the result's merit and its chances."""
    chances = np.zeros_like(evidence)
    for _, voice in itertools.product(range(ROUNDS), order):
        chances[voice] = _softmax(evidence[voice] + np.append(clash[voice] @ chances[:, :-1], 0))
    own, faces = chances > 0, chances[:, :-1]
    alone = chances[own] @ (evidence[own] - np.log(chances[own]))
    return float(alone + np.vdot(faces, clash @ faces) / 2), chances


def _overlap(shares: Shares, voice: int, other: int) -> float:
    """Return the share of the second in which both voices must have spoken."""
    return max(shares[voice] + shares[other] - 1, 0)


def _softmax(evidence: Floats) -> Floats:
    odds = np.exp(evidence - evidence.max())
    chances: Floats = odds / odds.sum()
    return chances
