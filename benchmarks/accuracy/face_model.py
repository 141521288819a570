"""Derive models/face.json from Pointing'04, and measure head yaw on people left out of the fit.

python -m benchmarks.accuracy.face_model [--write] [--tracker mediapipe]
"""

import argparse
import json
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from analyzer.perception import eyes, units
from analyzer.perception.mesh import open_landmarker
from analyzer.perception.pose import FACE_MODEL, FaceModel, rigid_fit, rigid_part
from analyzer.perception.tracks import Tracks
from tests.support import DATA
from tests.support.faces import frames, labels, picture

WIDEST_DEG = 60  # wider turns saturate, and would bend the fit for all the rest
EYES_WIDEST_DEG = 30
CHEEKS = 234, 454  # a face's width is measured between these
MIRROR = np.array([-1, 1, 1])


class Photos(NamedTuple):
    person: np.ndarray
    pan_deg: np.ndarray
    tilt_deg: np.ndarray
    points: np.ndarray
    angle_rad: np.ndarray
    eye: np.ndarray
    iris: np.ndarray

    def where(self, mask):
        return Photos(*(column[mask] for column in self))


def read_photos(rows, tracker):
    """Show each photograph to the tracker, as two frames of a video."""
    landmarker, found = open_landmarker(tracker), []
    tracks = Tracks(landmarker)
    for row in rows:
        still = picture(next(frames(DATA / "head_pose" / row["file"])))
        tracks.all.clear()
        any(tracks.all for _ in tracks.search(still, 0.0, [], 1))
        tracks.follow(still, 0.1, wary=False)
        if (track := next(iter(tracks.all), None)) and not track.mesh.profile:
            mesh, eye = track.mesh, eyes.nearer_eye(track.mesh) or 0
            known = (int(row[key]) for key in ("person", "pan_deg", "tilt_deg"))
            iris = landmarker.iris(still, mesh, eye)
            found.append((*known, mesh.points.astype(float), mesh.window.angle_rad, eye, iris))
    landmarker.close()
    return Photos(*map(np.array, zip(*found, strict=True)))


def mean_face(frontal):
    mean = frontal.mean(axis=0)
    mean -= mean.mean(axis=0)
    _, twins = linear_sum_assignment(cdist(mean, mean * MIRROR))
    mean = (mean + mean[twins] * MIRROR) / 2
    return (mean - rigid_part(mean) @ mean) / (mean[CHEEKS[1], 0] - mean[CHEEKS[0], 0])


def fit_pupil(photos, mean):
    """These people look where their heads point, so their eyes are taken to look ahead."""
    pose = rigid_fit(photos.points, photos.angle_rad, mean)
    offsets = list(map(eyes.pupil_offset, photos.iris, pose.width_px, strict=True))
    design = pose.rotation[:, :2] * np.where(photos.eye[:, None, None], MIRROR, 1)
    return np.linalg.lstsq(design.reshape(-1, 3), np.ravel(offsets), rcond=None)[0]


def fit_model(photos):
    photos = photos.where(abs(photos.pan_deg) <= WIDEST_DEG)
    mean = mean_face(photos.points[(photos.pan_deg == 0) & (photos.tilt_deg == 0)])
    pose = rigid_fit(photos.points, photos.angle_rad, mean)
    gain = np.radians(photos.pan_deg) @ pose.yaw_rad / (pose.yaw_rad @ pose.yaw_rad)
    pupil = fit_pupil(photos.where(abs(photos.pan_deg) <= EYES_WIDEST_DEG), mean)
    measures = units.measures(photos.points, pose)
    neutral = np.linalg.lstsq(units.pose_terms(pose), measures, rcond=None)[0]
    return FaceModel(mean, gain, pupil, neutral)


def left_out_angles(photos):
    """Return [2, n] yaw and pitch, each from a model that never saw the person."""
    angles = np.empty((2, len(photos.person)))
    for person in set(photos.person):
        own = photos.person == person
        model = fit_model(photos.where(~own))
        pose = rigid_fit(photos.points[own], photos.angle_rad[own], model.mean)
        angles[:, own] = model.gain * np.degrees([pose.yaw_rad, pose.pitch_rad])
    return angles


def report(photos, rows):
    yaw, pitch = left_out_angles(photos)
    turn, error = abs(photos.pan_deg), abs(yaw - photos.pan_deg)
    print("turn  found  reads as  mean error")
    for angle in sorted(set(turn)):
        at, total = turn == angle, sum(abs(int(row["pan_deg"])) == angle for row in rows)
        reads = np.median(yaw[at] * np.where(photos.pan_deg[at] < 0, -1, 1))
        print(f"{angle:4}  {at.sum() / total:5.0%}  {reads:8.1f}  {error[at].mean():10.1f}")
    within = turn <= WIDEST_DEG
    each = [error[within & (photos.person == person)].mean() for person in set(photos.person)]
    print(f"yaw error up to {WIDEST_DEG}: {error[within].mean():.2f}; by person", np.round(each, 1))
    tilts = sorted(set(photos.tilt_deg.tolist()))
    reads = [np.median(pitch[within & (photos.tilt_deg == tilt)]) for tilt in tilts]
    print("tilts of", tilts, "read as", np.round(reads, 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace models/face.json")
    parser.add_argument("--tracker", choices=["litert", "mediapipe"], default="litert")
    args = parser.parse_args()
    rows = labels(DATA / "head_pose" / "labels.csv")
    photos = read_photos(rows, args.tracker)
    report(photos, rows)
    if args.write:
        stored = {k: np.round(v, 5).tolist() for k, v in fit_model(photos)._asdict().items()}
        FACE_MODEL.write_text(json.dumps(stored, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
