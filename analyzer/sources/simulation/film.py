"""Films a simulated game: for each player, a video with sound from a camera in front of them.

A head has few distinct poses, so each picture is drawn and compressed once and then repeated.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np

from analyzer.common.arrays import Bools
from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.simulation.babble import RATE, babble
from analyzer.sources.simulation.game import SimulatedGame
from analyzer.sources.simulation.portrait import CAST, Expression, Looks, portrait
from analyzer.sources.simulation.skull import SIZE, view

FPS = 10
QUALITY = 80
HEAD_SHARE = 0.7  # of a look; the eyes turn the rest
SCREEN_DEG, AWAY_DEG = (0, -32), (0, 30)  # yaw and pitch
STEP_DEG = 3  # poses are rounded to this
SWAY_DEG = 1.6
MOUTH_MM = (2, 7, 12)
BLINK_EVERY_S = 5
PITCHES_HZ = (105, 165, 120, 150, 135, 175)
PHRASES = 8  # seconds of babble in a voice
NOISE = 0.001  # RMS of a microphone's hiss

Pose = tuple[int, int]


def film(game: SimulatedGame, folder: Path, meeting_id: str) -> Meeting:
    """Write the videos, and return their meeting. Nothing but pictures and sound is in them."""
    views = cache(view)

    @cache
    def jpeg(looks: Looks, pose: Pose, expression: Expression) -> bytes:
        picture = portrait(looks, expression, views(*pose))
        return cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, QUALITY))[1].tobytes()

    people = []
    for seat, id_ in enumerate(game.participants):
        random = np.random.default_rng(seat)
        pictures = (jpeg(CAST[seat], *moment) for moment in _acting(game, seat, random))
        path = folder / f"{id_}.mkv"
        _write(path, pictures, _sound(game.speaking[:, seat], PITCHES_HZ[seat], random))
        people.append(Participant(id=id_, video=str(path)))
    deceivers = int(game.deceiver.sum())
    return Meeting(id=meeting_id, participants=people, deceivers=deceivers, simulated=True)


def _acting(
    game: SimulatedGame, seat: int, random: np.random.Generator
) -> Iterator[tuple[Pose, Expression]]:
    """Yield each frame's head and face. The eyes jump to a target, and the head follows."""
    n = len(game.participants)
    people = [(180 * ((other - seat) % n) / n - 90, 0) for other in range(n)]
    directions = np.array([*people, SCREEN_DEG, AWAY_DEG])
    before = directions[game.targets[0, seat]]
    for target, speaking in zip(game.targets[:, seat], game.speaking[:, seat], strict=True):
        gaze, sway = directions[target], (random.normal(0, SWAY_DEG), 0)
        blink_at = int(random.integers(FPS * BLINK_EVERY_S))
        eye_yaw, eye_pitch = ((1 - HEAD_SHARE) * gaze).tolist()
        for frame in range(FPS):
            head = HEAD_SHARE * (gaze if frame else (gaze + before) / 2) + sway
            yaw, pitch = (STEP_DEG * np.round(head / STEP_DEG)).astype(int).tolist()
            mouth_mm = MOUTH_MM[random.integers(len(MOUTH_MM))] if speaking else 0
            yield (yaw, pitch), Expression(eye_yaw, eye_pitch, mouth_mm, frame == blink_at)
        before = gaze


def _sound(speaking: Bools, pitch_hz: float, random: np.random.Generator) -> Iterator[bytes]:
    """Yield each second as 16-bit samples."""
    phrases = [babble(random, pitch_hz) for _ in range(PHRASES)]
    hiss = random.normal(0, NOISE, RATE)
    for second, on in enumerate(speaking):
        sound = hiss + on * phrases[second % PHRASES]
        yield (32767 * sound.clip(-1, 1)).astype("<i2").tobytes()


def _write(path: Path, pictures: Iterator[bytes], sound: Iterator[bytes]) -> None:
    with av.open(str(path), "w") as container:
        video = container.add_stream("mjpeg", FPS, width=SIZE, height=SIZE, pix_fmt="yuvj420p")
        audio = container.add_stream("pcm_s16le", RATE, layout="mono")

        def add(stream: av.stream.Stream, data: bytes, frame: int, frames: int) -> None:
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, FPS), True
            packet.pts, packet.dts, packet.duration = frame, frame, frames
            container.mux(packet)

        for frame, picture in enumerate(pictures):
            if frame % FPS == 0:
                add(audio, next(sound), frame, FPS)
            add(video, picture, frame, 1)
