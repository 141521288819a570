"""The peer of benchmarks.worker, which runs this file in the environment that has FaceMesh.

Given a clip, it prints CPU milliseconds for each second of video.
"""

import itertools
import sys
import time

import cv2
import mediapipe

FPS, EVERY = 30, 3


def main(path: str) -> None:
    cv2.setNumThreads(0)  # one thread is the peer's cheapest setting in CPU time
    video = cv2.VideoCapture(path, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    mesh = mediapipe.solutions.face_mesh.FaceMesh(refine_landmarks=True)
    for index in itertools.count():
        if index == FPS:
            start_s = time.process_time()
        if not video.grab():
            break
        if index % EVERY == 0:
            rgb = cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB)
            if not mesh.process(rgb).multi_face_landmarks:
                sys.exit(f"FaceMesh lost the face in frame {index}, so its time would not compare")
    print(1000 * (time.process_time() - start_s) / (index / FPS - 1))


if __name__ == "__main__":
    main(*sys.argv[1:])
