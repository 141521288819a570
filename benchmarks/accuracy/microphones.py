"""Who speaks, with a microphone each: in step, with delays, and with one of them dead.

python -m benchmarks.accuracy.microphones

The sound is composed as for a table of four, from real voices that follow AMI meetings' turns.
Other scripts chose the constants. Steady seconds after the first 60 are scored, as they come.
"""

from itertools import product

import numpy as np

from analyzer.engine.attention.speech import SpeechReader
from analyzer.perception.voice import RATE, VoiceMeter
from benchmarks.accuracy.attention import AMI, turns
from benchmarks.accuracy.looks_stitched import WARM_UP_S, composer
from bridge.messages import Event
from tests.support import DATA
from tests.support.gazes import TICKS, roster_of

SEATS, SECONDS, STARTS_S = 4, 180, (300, 500, 700)
MAX_DELAY_S = 0.2


def speaking(sound: np.ndarray) -> np.ndarray:
    """Return [second, seat] for [seat, sample]."""
    meters, reader = [VoiceMeter() for _ in sound], SpeechReader(roster_of(SEATS))
    found = []
    for second in sound.reshape(SEATS, SECONDS, RATE).swapaxes(0, 1):
        voices = (meter.measure(own) for meter, own in zip(meters, second, strict=True))
        events = [Event(participant="P", second=0, frames=10, voice=voice) for voice in voices]
        found.append(reader.read(events, learn=True))
    return np.array(found)


def counts(said: np.ndarray, truth: np.ndarray) -> list[int]:
    """Return the seconds of speech found, called silence and left unknown, and those made up."""
    ticks, said = truth.reshape(SECONDS, TICKS, -1)[WARM_UP_S:], said[WARM_UP_S:]
    spoken, silent = said[ticks.all(axis=1)], said[~ticks.any(axis=1)]
    return [
        (spoken >= 0.5).sum(),
        (spoken < 0.5).sum(),
        np.isnan(spoken).sum(),
        (silent >= 0.5).sum(),
    ]


def main() -> None:
    rng, voices, rows = np.random.default_rng(0), composer.read_voices(DATA / "speech"), []
    for script, start_s in product(AMI, STARTS_S):
        truth = composer.speaking_from_turns(turns(script), (TICKS * (start_s + SECONDS), SEATS))
        truth = truth[TICKS * start_s :]
        sound = composer.microphones(truth, voices, -10, rng)
        late = np.array([np.roll(own, rng.integers(MAX_DELAY_S * RATE)) for own in sound])
        working = np.arange(SEATS) != truth.sum(axis=0).argmax()
        rows.append(
            [
                counts(speaking(sound), truth),
                counts(speaking(late), truth),
                counts(speaking(sound * working[:, None])[:, working], truth[:, working]),
            ]
        )
    print("| Microphones | F1 | Found | Missed | Unknown | Made up |\n|---|---|---|---|---|---|")
    cases = "In step", f"Up to {MAX_DELAY_S} s late", "The main speaker's is dead"
    for case, row in zip(cases, np.sum(rows, axis=0), strict=True):
        print(f"| {case} | {2 * row[0] / (row[0] + row.sum()):.3f} | {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    main()
