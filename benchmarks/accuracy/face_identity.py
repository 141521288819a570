"""Count the frames given to the right and the wrong person in group clips and composed galleries.

python -m benchmarks.accuracy.face_identity [--seeds N]
"""

import argparse

import numpy as np

from tests.support import DATA
from tests.support.faces import (
    FPS,
    clip,
    frames,
    gallery,
    labels,
    looped,
    meeting_of,
    series,
    tiles_of,
    times,
    watch,
)

SIZE, TILE = (960, 540), (480, 270)
SECONDS, CHANGE = 10, 4 * FPS  # each gallery changes in its fifth second
CLIPS = [
    *(f"talking/{name}.mp4" for name in ("backlit", "dim", "glasses", "studio_512", "webcam_720p")),
    "talking/sentence_a.mpg",
    "talking/sentence_b.mpg",
    "silent/head_turns.avi",
    "silent/lighting_change.wmv",
]


def real_clips(rng):
    return [clip(name, SECONDS, TILE) for name in rng.choice(CLIPS, 5, replace=False)]


def one_studio(rng):
    """Photographs before one grey wall, each jumping to a new pose about once a second."""
    rows = labels(DATA / "head_pose/labels.csv")
    rows = [row for row in rows if row["series"] == "1" and abs(int(row["pan_deg"])) <= 45]
    people = []
    for person in rng.choice(sorted({row["person"] for row in rows}), 5, replace=False):
        poses = rng.choice([row["file"] for row in rows if row["person"] == person], 2 * SECONDS)
        shots = [clip(f"head_pose/{pose}", size=TILE) * rng.integers(5, 15) for pose in poses]
        people.append([image for shot in shots for image in shot])
    return people


def seating(event, index, order):
    """Return who is in each tile. Person 4 is not a participant, and None is an empty tile."""
    if index < CHANGE or event == "nothing":
        return [0, 1, 2, 3]
    if event == "stranger":
        return [4 if person == order[0] else person for person in range(4)]
    return [None] * 4 if event == "share, reshuffle" and index < CHANGE + 2 * FPS else order


def run(people, event, order):
    """Return the counts of right, wrong and possible frames after the change."""
    seats = [seating(event, index, order) for index in range(SECONDS * FPS)]
    images = (
        gallery([None if p is None else looped(people[p], index) for p in now], size=SIZE)
        for index, now in enumerate(seats)
    )
    right = wrong = 0
    for person, faces in enumerate(watch(images, meeting_of(4, layout="call"))):
        for index, place in zip((times(faces) * FPS).round(), tiles_of(faces), strict=True):
            own = seats[int(index)][place] == person
            right, wrong = right + (own and index >= CHANGE), wrong + (not own)
    return right, wrong, sum(p is not None and p < 4 for now in seats[CHANGE:] for p in now)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=8)
    seeds = parser.parse_args().seeds
    for name, count in (("four_at_table", 4), ("split_screen_two", 2)):
        video = list(frames(DATA / "group" / f"{name}.mp4"))
        people = watch(video, meeting_of(count, layout="room"))
        shares = [f"{len(times(faces)) / len(video):.0%}" for faces in people]
        across = [series(faces, "x") / series(faces, "z") for faces in people]
        apart = all(across[i].max() < across[i + 1].min() for i in range(count - 1))
        print(f"{name}: frames tracked {shares}; each keeps their own place: {apart}")
    for source in (real_clips, one_studio):
        for event in ("nothing", "reshuffle", "share, reshuffle", "stranger"):
            rngs = map(np.random.default_rng, range(seeds))
            counts = [run(source(rng), event, rng.permutation(4).tolist()) for rng in rngs]
            right, wrong, possible = np.sum(counts, axis=0)
            print(f"{source.__name__:11} {event:17} right {right / possible:6.1%}  wrong {wrong}")


if __name__ == "__main__":
    main()
