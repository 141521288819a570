"""Seating checks and Listen-To on many tables, stitched from faces that were tracked once.

python -m benchmarks.accuracy.looks_stitched

The tracker measures each photograph for a second. A table's events then repeat those measurements
in the poses that the composer would choose, with the script's speech given ready.
"""

import sys
from collections.abc import Iterator
from importlib import import_module
from itertools import product
from typing import Any

import av
import numpy as np
import pandas as pd
from joblib import Memory
from msgspec.structs import replace

from analyzer.engine.attention.table import TableAttention
from analyzer.perception.picture import Picture
from analyzer.perception.watcher import FaceWatcher
from analyzer.setup.meeting import Meeting, Participant
from benchmarks.accuracy.attention import FOLDER, PEOPLE, SCRIPTS, turns
from bridge.messages import Face
from tests.support import DATA
from tests.support.gazes import FPS, TICKS, events_of, in_mirror, judged, roster_of
from tests.support.tables import TOOLS

sys.path.append(str(TOOLS))
composer = import_module("compose_table")

TABLES, SECONDS, WARM_UP_S = 8, 240, 60  # tables of each size
ANGLES = ("yaw_deg", "pitch_deg", "eye_yaw_deg", "eye_pitch_deg")


@Memory(FOLDER, verbose=0).cache
def tracked(person: int, series: int) -> dict[tuple[int, int], Face | None]:
    """Return a second's face for each (pan, tilt), met in a random order."""
    photos = composer.read_photos(DATA / "head_pose", str(person), str(series))
    poses = [pose for pose in photos if pose[1] != -15]
    meeting = Meeting(id="m", participants=[Participant(id="P1", video="photos.mp4")])
    watcher, faces = FaceWatcher(meeting, meeting.participants, shared=False), {}
    order = np.random.default_rng(person).permutation(len(poses))
    for second, pose in enumerate([(0, 0), (15, 0), *(poses[i] for i in order)]):
        for frame in range(FPS):
            pixels = composer.swayed(photos[pose], (second * FPS + frame) * TICKS // FPS, person)
            picture = av.VideoFrame.from_ndarray(pixels, "bgr24").reformat(format="yuv420p")
            watcher.see(Picture(picture), second + frame / FPS)
        (faces[pose],) = watcher.take(second)
    return faces


def stitched(poses: list[tuple[int, int]], photos: Any) -> Iterator[Face | None]:
    for second in range(len(poses) // TICKS):
        frames = []
        for frame in range(FPS):
            face = photos.get(poses[second * TICKS + frame * TICKS // FPS])
            if face and frame / FPS in face.t_s:
                at = face.t_s.index(frame / FPS)
                series = (getattr(face, name) or [None] * FPS for name in ANGLES)
                frames.append((frame / FPS, *(values[at] for values in series)))
        columns = zip(("t_s", *ANGLES), map(list, zip(*frames, strict=True)), strict=False)
        yield Face(**dict(columns)) if frames else None


def table(seats: int, seed: int) -> tuple[Any, Any, Any, Any]:
    """Return targets, faces by seat, the speech, and speech from another time of the script."""
    rng, script = np.random.default_rng([seats, seed]), SCRIPTS[seats][seed % len(SCRIPTS[seats])]
    targets = composer.read_targets(script)
    if turns(script).exists():
        speaking = composer.speaking_from_turns(turns(script), targets.shape)
    else:
        speaking = composer.speaking_from_attention(targets)
    start = TICKS * rng.integers(60, len(targets) // TICKS - SECONDS)
    span = slice(start, start + TICKS * SECONDS)
    faces = [
        list(stitched(composer.head_poses(targets[span], seat, rng), tracked(*map(int, photos))))
        for seat, photos in enumerate(rng.permutation(list(product(PEOPLE, (1, 2))))[:seats])
    ]
    return targets[span], faces, speaking[span], np.roll(speaking, len(speaking) // 2, 0)[span]


def read(events: Any, *, anticlockwise: bool = False) -> tuple[Any, TableAttention, bool]:
    """Return the looks, the attention at the end, and whether it ever gave a notice."""
    n, step = len(events[0]), -1 if anticlockwise else 1
    roster = roster_of(n, order_stated=False)
    attention = TableAttention(replace(roster, participants=roster.participants[::step]))
    looks, said = [], False
    for second in events:
        looks.append(attention.read(second[::step]).looks[::step])
        said = said or bool(attention.notices)
    return np.array(looks)[..., [*range(n)[::step], n, n + 1]], attention, said


def figures(seats: int, seed: int) -> dict[str, float]:
    targets, faces, speaking, unwatched = table(seats, seed)
    events, scored = events_of(faces, speaking), targets[::TICKS][WARM_UP_S:]
    looks, _, falsely = read(events)
    right = judged(looks, targets)[WARM_UP_S:]
    turned = judged(read(events, anticlockwise=True)[0], targets)[WARM_UP_S:]
    mirrored = [[in_mirror(second[0]), *second[1:]] for second in events]
    notices = read(mirrored)[1].notices

    ignoring, _, unwatched_falsely = read(events_of(faces, unwatched))
    speakers = unwatched.reshape(-1, TICKS, seats).mean(axis=1)[:, None]
    truth = (targets[..., None] == np.arange(seats)).reshape(-1, TICKS, seats, seats).mean(axis=1)
    known = ~np.isnan(ignoring[..., 0])
    true, measured = ((p[..., :seats] * speakers).sum(axis=2)[known] for p in (truth, ignoring))
    return {
        "seats": seats,
        "looks": float(np.nanmean(right)),
        "at people": float(np.nanmean(right[scored >= 0])),
        "falsely corrected": falsely,
        "anticlockwise, at people": float(np.nanmean(turned[scored >= 0])),
        "mirror found": [notice[:3] for notice in notices] == ["P1:"],
        "speaker ignored: falsely corrected": unwatched_falsely,
        "speaker ignored: true share on speaker": true.mean(),
        "speaker ignored: measured": measured.mean(),
    }


if __name__ == "__main__":
    rows = pd.DataFrame([figures(seats, seed) for seats in SCRIPTS for seed in range(TABLES)])
    print(rows.groupby("seats").mean().round(3).T.to_string())
