"""Splits one sound into numbered voices, by stitching its windows together."""

import itertools
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Bools
from analyzer.engine.attention.speech import PAUSE_SLOTS
from analyzer.perception.voice import Samples
from analyzer.perception.voice_book import VoicePrint
from analyzer.perception.voice_windows import WINDOW_S, Piece, VoiceWindow
from bridge.limits import MAX_PARTICIPANTS
from bridge.messages.event import MAX_VOICES_AT_ONCE, VOICE_SLOTS, Voices

ACTIVE = 0.3  # the model misses more speech than it invents
FAINT_GAIN = np.float32(1.25)
EDGE_SLOTS = 20  # near its ends, a window knows less of the context and counts for less
NEW = 0  # stands for a voice that has no number yet
CANDIDATES = 3  # of the known voices, for each voice of a window

# Evidence for whose a window's voice is, in natural logarithms of the odds. Prints add theirs.
FOLLOWS_ON = 3.0  # at most, for speaking when that voice did in the windows before
FOLLOWS_ON_HALF_S = 0.5
HABIT = 0.3  # for each factor of e by which that voice has been heard less than the commonest
NEW_VOICE = -2.0
TOLD_APART = -4.0  # for two voices of one window being one ...
BOTH_SPEAK = -1.0  # ... and for each slot in which both speak

# A voice is somebody's if it speaks this long, and either alone for a while or for a fair share.
# Anything less is a cough or a laugh, and goes to the likeliest other voice.
LEAST_S, LEAST_PIECES, LEAST_SHARE = 1.5, 5, 0.03


class Guess(NamedTuple):
    evidence: float
    voice: int | None  # None for one of a window's three that stays silent


class VoiceSplitter:
    """Takes windows in order, and gives out the seconds that the latest of them cover."""

    def __init__(self, known: dict[int, VoicePrint] | None = None) -> None:
        """Given the `known` voices, it looks for no others."""
        self._learns = not known
        self._prints = known or {}
        self._spoken: Counter[int] = Counter()  # in slots
        self._numbers = itertools.count(1)
        self._recent: deque[tuple[VoiceWindow, list[int | None]]] = deque(maxlen=WINDOW_S)

    def add(self, window: VoiceWindow) -> None:
        if self._learns and self._recent:
            self._learn(staying=[piece for own in window.pieces for piece in own])
        self._recent.append((window, self._identify(window)))

    def take(self, second: int) -> Voices:
        """Return who speaks in each slot: as many voices as the windows heard, likeliest first."""
        slots = VOICE_SLOTS + 2 * PAUSE_SLOTS
        activity = self._activity(second * VOICE_SLOTS - PAUSE_SLOTS, slots)
        chances = np.reshape(list(activity.values()), (-1, slots))
        rank = (-chances).argsort(axis=0, kind="stable").argsort(axis=0)
        speaks = map(_without_pauses, rank + ACTIVE <= chances.sum(axis=0))
        found = {v: row.tolist() for v, row in zip(activity, speaks, strict=True) if row.any()}
        self._spoken.update({voice: sum(row) for voice, row in found.items()})
        return dict(itertools.islice(found.items(), MAX_VOICES_AT_ONCE))

    def seconds(self, windows: Iterable[VoiceWindow]) -> Iterator[Voices]:
        """Yield every second of a whole sound."""
        given = end = 0
        for window in windows:
            yield from map(self.take, range(given, given := window.start // VOICE_SLOTS))
            self.add(window)
            end = given + len(window.activity) // VOICE_SLOTS
        yield from map(self.take, range(given, end))

    def settled(self) -> dict[int, VoicePrint]:
        """After the last window, return the voices that are somebody's."""
        self._learn(staying=[])
        fair = LEAST_SHARE * self._spoken.total()
        return {
            voice: known
            for voice, known in self._prints.items()
            if self._spoken[voice] >= min(LEAST_S * VOICE_SLOTS, max(self._spoken.values() or [0]))
            and (known.weight >= LEAST_PIECES or self._spoken[voice] >= fair)
        }

    def _activity(self, start: int, slots: int) -> dict[int, Samples]:
        """Return each voice's chance [slots], as the mean of the windows that cover each slot."""
        sums: dict[int, Samples] = {}
        weights = np.full(slots, 1e-9, np.float32)
        for window, voices in self._recent:
            at, length = np.arange(slots) + start - window.start, len(window.activity)
            weight = np.minimum(at + 1, length - at).clip(0, EDGE_SLOTS).astype(np.float32)
            weights += weight
            for own, voice in zip(window.activity[at.clip(0, length - 1)].T, voices, strict=True):
                if voice and weight.any():
                    sums[voice] = sums.get(voice, 0) + weight * own
        return {voice: (total / weights).clip(0, 1) for voice, total in sums.items()}

    def _identify(self, window: VoiceWindow) -> list[int | None]:
        """Return the likeliest numbers for a window's three voices, all at once."""
        speaks = window.activity.T > ACTIVE
        before = self._activity(window.start, len(window.activity))
        guesses = [
            self._guesses(own, pieces, before)
            for own, pieces in zip(speaks, window.pieces, strict=True)
        ]
        as_one = TOLD_APART + BOTH_SPEAK * (speaks.astype(int) @ speaks.T)

        def evidence(choice: Sequence[Guess]) -> float:
            pairs = itertools.combinations(enumerate(guess.voice for guess in choice), 2)
            twice = sum(
                float(as_one[a, b]) for (a, one), (b, other) in pairs if one and one == other
            )
            return twice + sum(guess.evidence for guess in choice)

        best = max(itertools.product(*guesses), key=evidence)
        return [self._new_voice() if guess.voice == NEW else guess.voice for guess in best]

    def _guesses(
        self, speaks: Bools, pieces: list[Piece], before: dict[int, Samples]
    ) -> list[Guess]:
        if not speaks.any():
            return [Guess(0.0, None)]
        heard = VoicePrint.of(pieces)
        most = max((known.weight for known in self._prints.values()), default=0)
        guesses = []
        for voice, known in self._prints.items():
            agreed_s = float(before[voice][speaks].sum()) / VOICE_SLOTS if voice in before else 0
            evidence = heard.likeness(known) + HABIT * np.log((known.weight + 1) / (most + 1))
            evidence += FOLLOWS_ON * agreed_s / (agreed_s + FOLLOWS_ON_HALF_S)
            guesses.append(Guess(evidence, voice))
        room = self._learns and len(self._prints) < MAX_PARTICIPANTS
        return sorted(guesses, reverse=True)[:CANDIDATES] + [Guess(NEW_VOICE, NEW)] * room

    def _new_voice(self) -> int:
        voice = next(self._numbers)
        self._prints[voice] = VoicePrint.of()
        return voice

    def _learn(self, staying: Sequence[Piece]) -> None:
        """Add the last window's pieces to their voices, but for those that will be judged again."""
        for window, voices in list(self._recent)[-1:]:
            for index, own in enumerate(window.pieces):
                leaving = [piece for piece in own if not any(piece is kept for kept in staying)]
                if leaving and (voice := voices[index]):
                    self._prints[voice] += VoicePrint.of(leaving)
                    self._merge(voice)

    def _merge(self, voice: int) -> None:
        """Join a voice with another, if more sound has shown them to be one."""
        own = self._prints[voice]
        likeness = {other: own.likeness(known) for other, known in self._prints.items()}
        windows = (_main_voices(window, voices) for window, voices in self._recent)
        for other in {other for main in windows if voice in main for other in main}:
            likeness[other] += TOLD_APART
        likeness[voice] = 0.0
        twin = max(likeness, key=likeness.__getitem__)
        if likeness[twin] > 0:
            gone, kept = sorted((voice, twin), key=lambda each: self._prints[each].weight)
            self._prints[kept] += self._prints.pop(gone)
            self._spoken[kept] += self._spoken.pop(gone, 0)
            for _, voices in self._recent:
                voices[:] = [kept if each == gone else each for each in voices]


def _main_voices(window: VoiceWindow, voices: list[int | None]) -> set[int]:
    """Return those that say more than a word in the window."""
    lengths = zip(voices, (window.activity > ACTIVE).sum(axis=0), strict=True)
    return {voice for voice, slots in lengths if voice and slots >= LEAST_S * VOICE_SLOTS}


def _without_pauses(speaks: Bools) -> Bools:
    """Bridge short pauses, given PAUSE_SLOTS more at each end than are returned."""
    reach = np.ones(PAUSE_SLOTS + 1)
    bridged: Bools = np.convolve(np.convolve(speaks, reach, "valid") == 0, reach, "valid") == 0
    return bridged


def split_whole(windows: Sequence[VoiceWindow]) -> Iterator[Voices]:
    """Yield every second of a recording, having first learnt all its voices."""
    first = VoiceSplitter()
    spoken_s = sum(map(bool, first.seconds(windows)))
    if not spoken_s and ACTIVE < max(window.activity.max() for window in windows) < 1:
        # Some window heard a voice so faint that the others outvoted it, and there is no other.
        return split_whole(
            [window._replace(activity=window.activity * FAINT_GAIN) for window in windows]
        )
    return VoiceSplitter(first.settled()).seconds(windows)
