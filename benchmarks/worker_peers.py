"""The peers of benchmarks.worker. It runs this file in the environment that has MediaPipe.

Arguments: the peer, the clip and Face Landmarker's model. It prints CPU ms a second of video.
"""

import itertools
import sys
import time

import cv2
import mediapipe
from mediapipe.tasks.python import BaseOptions, vision

FPS, EVERY = 30, 3


def tracker(peer: str, model: str):
    """Return a function that tells whether a BGR picture shows a face."""
    if peer == "opencv":
        return lambda bgr, time_ms: True
    if peer == "facemesh":
        mesh = mediapipe.solutions.face_mesh.FaceMesh(refine_landmarks=True)
        return lambda bgr, time_ms: mesh.process(rgb(bgr)).multi_face_landmarks
    options = vision.FaceLandmarkerOptions(
        base_options=BaseOptions(model_asset_path=model), running_mode=vision.RunningMode.VIDEO
    )
    task = vision.FaceLandmarker.create_from_options(options)

    def landmarks(bgr, time_ms):
        image = mediapipe.Image(mediapipe.ImageFormat.SRGB, rgb(bgr))
        return task.detect_for_video(image, time_ms).face_landmarks

    return landmarks


def rgb(bgr):
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)


def main(peer: str, path: str, model: str) -> None:
    cv2.setNumThreads(0)  # one thread is the peers' cheapest setting in CPU time
    video = cv2.VideoCapture(path, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    find = tracker(peer, model)
    for index in itertools.count():
        if index == FPS:
            start_s = time.process_time()
        if not video.grab():
            break
        if index % EVERY == 0 and not find(video.retrieve()[1], index * 1000 // FPS):
            sys.exit(f"{peer} lost the face in frame {index}, so its time would not compare")
    print(1000 * (time.process_time() - start_s) / (index / FPS - 1))


if __name__ == "__main__":
    main(*sys.argv[1:])
