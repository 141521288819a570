"""Count the people found in bare videos, and the frames given to the wrong one in composed calls.

python -m benchmarks.accuracy.face_survey [--seeds N] [--first-seed N]
"""

import argparse
import math
from collections import Counter

import numpy as np

from analyzer.perception.survey.people import find_people
from tests.support import DATA
from tests.support.faces import FPS, clip, frames, gallery, looped, surveyed

FACES = {
    "wild/crosstalk_two.avi": 2,
    "wild/debate_wide.mp4": 2,
    "wild/panning_meeting.mp4": 5,
    "wild/three_standing.mp4": 3,
    "wild/two_profiles.avi": 2,
    "group/four_at_table.mp4": 4,
    "group/split_screen_two.mp4": 2,
}
CLIPS = [
    *(f"talking/{name}.mp4" for name in ("backlit", "dim", "glasses", "studio_512", "webcam_720p")),
    *(f"talking/sentence_{letter}.mpg" for letter in "ab"),
    *(f"silent/{name}" for name in ("head_turns.avi", "lighting_change.wmv", "expressions.mp4")),
    *(f"expressions/{actor}_neutral.mp4" for actor in ("M030", "W009", "W011")),
]
SIZE, SCENE = (960, 540), 3 * FPS
PHOTO = 5  # the sixth face is a profile photograph


def scenes(rng):
    """Return who is in each tile: a gallery, two speakers, a slide, new tiles and a stranger."""
    first, second = rng.permutation(4)[:2].tolist()
    return [
        [0, 1, 2, 3],
        [first],
        [second],
        [None],
        rng.permutation([0, 1, 2, 3, PHOTO, None]).tolist(),
        [4 if person == first else person for person in rng.permutation(4).tolist()],
    ]


def columns(seats):
    return math.ceil(math.sqrt(len(seats)))


def composed(seed):
    """Return a call's stints, and who each really shows."""
    rng = np.random.default_rng(seed)
    clips = [clip(name, 8, (640, 360)) for name in rng.choice(CLIPS, 6, replace=False)]
    clips[PHOTO] = clips[PHOTO][:1]
    seatings = [seats for seats in scenes(rng) for _ in range(SCENE)]
    stints, _ = surveyed(
        gallery([None if p is None else looped(clips[p], i) for p in seats], columns(seats), SIZE)
        for i, seats in enumerate(seatings)
    )

    def shown(time_s, face):
        seats = seatings[round(time_s * FPS)]
        across, down = columns(seats), math.ceil(len(seats) / columns(seats))
        return seats[int(face.y / SIZE[1] * down) * across + int(face.x / SIZE[0] * across)]

    truth = {s.number: (shown(s.start_s, s.first), shown(s.end_s, s.last)) for s in stints}
    possible = sum(p is not None and p != PHOTO for seats in seatings for p in seats)
    return stints, truth, possible, len(seatings) / FPS


def score(stints, truth, possible, length_s):
    """Return whether the count is right, and the frames that are right, wrong and possible."""
    people, right, wrong = find_people(stints, length_s), Counter(), 0
    for person in people:
        shown = Counter()
        for stint in person.stints:
            for who in truth[stint.number]:
                shown[who] += ((stint.end_s - stint.start_s) * FPS + 1) / 2
        ((who, count),) = shown.most_common(1)
        right[who] = max(right[who], count * (who != PHOTO))
        wrong += shown.total() - count * (who != PHOTO)
    return len(people) == PHOTO, right.total(), wrong, possible


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=12)
    parser.add_argument("--first-seed", type=int, default=100, help="0 to 11 set the limits")
    args = parser.parse_args()
    solos = {
        f"{f.parent.name}/{f.name}": 1 for k in ("talking", "silent") for f in (DATA / k).iterdir()
    }
    for name, count in (FACES | solos).items():
        stints, tiled = surveyed(frames(DATA / name))
        people = find_people(stints, max(stint.end_s for stint in stints))
        print(f"{name:32} {len(people)} of {count} faces; seams in {sum(tiled)} of {len(tiled)}")
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    counted, right, wrong, possible = np.sum([score(*composed(seed)) for seed in seeds], axis=0)
    print(
        f"composed calls: {counted:.0f} of {args.seeds} counted right; "
        f"frames right {right / possible:.1%}, wrong {wrong / possible:.1%}"
    )


if __name__ == "__main__":
    main()
