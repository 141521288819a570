"""Who spoke in a whole recording of one sound, whose people are not listed beforehand."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, zip_longest

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.attention.lips import STILL_EVIDENCE, LipReader
from analyzer.engine.attention.speech import VOICED, shares_of
from analyzer.engine.attention.voices import SETTLING_S, SURE, Tie, VoiceTies
from bridge.messages import Event, Face
from bridge.messages.event import VOICE_SLOTS, Voices

LEAST_S = 2.0  # beside faces, an unseen voice that speaks less is nobody
TOSS_UP = 0.6
# One face is not the only speaker if, for this share of the speech, it is still for a while.
STILL_SHARE, STILL_RUN_S, STILL = 0.1, 3, 0.7 * STILL_EVIDENCE


def speaking_of(
    voices: Iterable[Voices], level_db: Floats, faces: Iterable[Sequence[Face | None]], n: int
) -> Floats:
    """Return [second, n + unseen] shares of speech. Each voice with no face adds a column.

    `level_db` is [second, VOICE_SLOTS], and `faces` has `n` people for each second.
    """
    reader, ties, seconds = LipReader(n), VoiceTies(n), []
    spoken_s: Counter[int] = Counter()
    veiled_s: defaultdict[int, Floats] = defaultdict(lambda: np.zeros(n))  # a face, but no lips
    for heard, levels, shown in zip_longest(voices, level_db, faces):
        shown = shown or [None] * n
        cues = reader.read(shown, np.full(VOICE_SLOTS, np.nan) if levels is None else levels)
        ties.learn(cues, shares := shares_of(heard or {}))
        seconds.append((cues, shares))
        spoken_s.update(shares)
        for voice, share in shares.items():
            veiled_s[voice] += share * np.isnan(cues.talking) * [bool(face) for face in shown]
    ties.settle(np.ones(n, bool))

    faceless = [v for v in spoken_s if v in ties.ties and _has_no_face(ties.ties[v], n)]
    doubted = {v: _might_own(ties, v, veiled_s[v] > spoken_s[v] / 2) for v in faceless}
    people = [v for v in faceless if not n or (spoken_s[v] >= LEAST_S and not doubted[v].any())]

    speaking = np.zeros((len(seconds), n + len(people)))
    for row, (cues, shares) in zip(speaking, seconds, strict=True):
        unknown = np.zeros(n, bool)
        for voice, (seat, _) in ties.speakers(cues, shares, ~np.isnan(cues.talking)).items():
            if seat < n and not np.any(doubted.get(voice)):
                row[seat] += shares[voice]
            elif voice in people:
                row[n + people.index(voice)] += shares[voice]
            else:
                unknown |= doubted.get(voice, False)
        row[:n][unknown & (row[:n] == 0)] = np.nan
    speaking[len(level_db) :] = speaking[np.flatnonzero(np.isnan(level_db[:, 0]))] = np.nan
    return speaking.clip(max=1)


def _has_no_face(tie: Tie, n: int) -> bool:
    """A voice that says little is not given to a face on a toss-up."""
    return tie.owner == n or (tie.spoken_s < SETTLING_S and float(tie.chances.max()) < TOSS_UP)


def _might_own(ties: VoiceTies, voice: int, veiled: Bools) -> Bools:
    """Return [n]: whose a voice may be although no lips show it, as in profile or a short clip."""
    chances, spoken_s = ties.ties[voice]
    undecided = (chances[:-1] > 1 - SURE) & (spoken_s < SETTLING_S)
    return (ties.voiceless(but=voice) & veiled) | undecided


def others_speak(events: Iterable[Event]) -> bool:
    """Tell whether one person's lips stay still through a fair part of their video's speech."""
    reader = LipReader(1)
    talking = [
        reader.read([event.face], np.array(event.voice.level_db)).talking[0]
        for event in events
        if event.face and event.voice and np.mean(event.voice.probability) > VOICED
    ]
    runs_s = [len(list(run)) for still, run in groupby(each < STILL for each in talking) if still]
    return sum(run_s for run_s in runs_s if run_s >= STILL_RUN_S) > STILL_SHARE * len(talking)
