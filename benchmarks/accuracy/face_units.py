"""Compare each action unit with OpenFace on the courtroom clips, and smile on acted expressions.

python -m benchmarks.accuracy.face_units
"""

import numpy as np
import pandas as pd

from analyzer.engine.liarrank.signals import STAND_INS
from analyzer.perception.units import UNITS
from tests.support import DATA
from tests.support.faces import FPS, frames, series, times, watch

MIN_CONFIDENCE = 0.9  # OpenFace's own
MIN_FRAMES = 50


def paired(video):
    """Return our intensities and OpenFace's, for the frames in which both have a face."""
    (faces,) = watch(frames(video))
    theirs = pd.read_csv(DATA / "trial/openface" / f"{video.stem}.csv.gz", skipinitialspace=True)
    # OpenFace saw the full frame rate. Re-encoding keeps the last frame of each tenth of a second.
    theirs = theirs.groupby((theirs.timestamp * FPS).round().astype(int)).last()
    theirs = theirs[theirs.confidence >= MIN_CONFIDENCE]
    theirs = pd.DataFrame({u: theirs[STAND_INS.get(u, u).upper() + "_r"] for u in UNITS})
    ours = {unit: series(faces, unit) for unit in UNITS}
    return pd.DataFrame(ours, (times(faces) * FPS).round().astype(int)).align(theirs, "inner")


def compare_with_openface():
    clips = [paired(video) for video in sorted((DATA / "trial/video").glob("*.mp4"))]
    clips = [(ours, theirs) for ours, theirs in clips if len(ours) >= MIN_FRAMES]
    with np.errstate(invalid="ignore"):  # a unit that never moves in a clip has no correlation
        each = pd.DataFrame([ours.corrwith(theirs) for ours, theirs in clips])
    ours, theirs = (pd.concat(side, ignore_index=True) for side in zip(*clips, strict=True))
    print(f"Pearson's r with OpenFace over {len(clips)} clips and {len(ours)} frames")
    print(pd.DataFrame({"median clip": each.median(), "pooled": ours.corrwith(theirs)}).round(2))


def smiles():
    """Each clip is watched alone, so a happy one shows no neutral face to learn from."""
    means = {
        tuple(video.stem.split("_")): series(watch(frames(video))[0], "au12").mean()
        for video in sorted((DATA / "expressions").glob("*.mp4"))
    }
    print("Mean au12", pd.Series(means).unstack().round(2).to_string(), sep="\n")


if __name__ == "__main__":
    smiles()
    compare_with_openface()
