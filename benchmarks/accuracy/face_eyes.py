"""Compare the eye angles with the targets that one person looked at.

python -m benchmarks.accuracy.face_eyes
"""

import numpy as np
from scipy.stats import spearmanr

from tests.support import DATA
from tests.support.faces import frames, labels, series, watch

SCREEN_MM = 197, 263  # with the camera above its middle


def eye_angles_and_targets():
    """Return two [photographs, 2] arrays of yaw and pitch in degrees."""
    rows = labels(DATA / "eye_gaze" / "labels.csv")
    photos = [next(frames(DATA / "eye_gaze" / row["file"])) for row in rows]
    angles = []
    for photo in photos:
        (faces,) = watch([photo.to_ndarray(format="rgb24")] * 2)
        angles.append([series(faces, "eye_yaw_deg")[0], series(faces, "eye_pitch_deg")[0]])
    keys = "screen_x", "screen_y", "eye_depth_mm"
    x, y, depth_mm = (np.array([float(row[key]) for row in rows]) for key in keys)
    targets = np.arctan([(x - 0.5) * SCREEN_MM[0] / depth_mm, -y * SCREEN_MM[1] / depth_mm])
    return np.array(angles), np.degrees(targets).T


if __name__ == "__main__":
    angles, targets = eye_angles_and_targets()
    for name, angle, target in zip(("yaw", "pitch"), angles.T, targets.T, strict=True):
        order, slope = spearmanr(angle, target).statistic, np.polyfit(target, angle, 1)[0]
        print(f"{name}: Spearman {order:.2f}, {slope:.2f} degrees read for each true degree")
