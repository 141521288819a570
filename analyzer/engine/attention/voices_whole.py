"""Who spoke in a whole recording of one sound, whose people are not listed beforehand."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, zip_longest

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.attention.lips import STILL_EVIDENCE, LipReader
from analyzer.engine.attention.speech import VOICED, shares_of
from analyzer.engine.attention.voices import SETTLING_S, VoiceTies
from bridge.messages import Event, Face
from bridge.messages.event import VOICE_SLOTS, Voices

LEAST_S = 2.0  # beside faces, an unseen voice that speaks less is nobody
READ_S = 2.0  # lips must be seen for this much of a voice's speech to show that it is not theirs
OPEN = 1 / 3  # a face with this chance may have a voice, however long its lips were read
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

    faceless = [v for v in spoken_s if v in ties.ties and not ties.ties[v].has_face]
    doubted = {v: _might_own(ties, v, veiled_s[v]) for v in faceless}
    people = [v for v in faceless if not n or (spoken_s[v] >= LEAST_S and not doubted[v].any())]

    speaking = np.zeros((len(seconds), n + len(people)))
    for row, (cues, shares) in zip(speaking, seconds, strict=True):
        unknown = np.zeros(n, bool)
        for voice, (seat, _) in ties.speakers(cues, shares, ~np.isnan(cues.talking)).items():
            suspects = doubted.get(voice, np.zeros(n, bool))
            if seat < n and not suspects[seat]:
                row[seat] += shares[voice]
            elif voice in people:
                row[n + people.index(voice)] += shares[voice]
            else:
                unknown |= suspects & ~(cues.talking < STILL)
        row[:n][unknown & (row[:n] == 0)] = np.nan
    speaking[len(level_db) :] = speaking[np.flatnonzero(np.isnan(level_db[:, 0]))] = np.nan
    return speaking.clip(max=1)


def _might_own(ties: VoiceTies, voice: int, veiled_s: Floats) -> Bools:
    """Return [n]: whose a voice may be although no lips show it. Nobody, if it is someone else's.

    It is not a person's if their lips say so, or if it speaks over their voice. Having another
    voice clears only someone who was out of view, since one voice is often split into two.
    """
    chances, spoken_s = tie = ties.ties[voice]
    read_s = ties.read_s(voice)
    brief = (spoken_s < SETTLING_S) | (read_s < spoken_s / 2)
    undecided = (tie.contenders & brief) | (chances[:-1] > OPEN)
    enough_s = min(READ_S, spoken_s / 2)
    unread = (read_s < enough_s) & ~ties.spoken_over(voice)
    suspected = undecided | (unread & (ties.voiceless(but=voice) | (veiled_s >= enough_s)))
    return (undecided | unread) & suspected.any()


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
