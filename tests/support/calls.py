"""A call's gallery recording, made from real clips, with the sound of one of them."""

import av
import numpy as np

from analyzer.analysis import offline
from analyzer.sources.opening import open_source
from tests.support import DATA
from tests.support.faces import clip, gallery, looped
from tests.support.media import RATE, alone, observed, speech, write

TALKING = [
    *(f"talking/{name}.mp4" for name in ("webcam_720p", "glasses", "restaurant_720p")),
    *(f"talking/{name}.mp4" for name in ("studio_512", "backlit", "dim")),
    *(f"talking/sentence_{letter}.mpg" for letter in "ab"),
]
SILENT = [f"silent/{name}" for name in ("expressions.mp4", "head_turns.avi", "lighting_change.wmv")]
SECONDS, FPS, TILE = 20, 10, (640, 360)


def sound_of(name):
    with av.open(str(DATA / name)) as file:
        resampler = av.AudioResampler("flt", "mono", RATE)
        parts = (part for frame in file.decode(audio=0) for part in resampler.resample(frame))
        return np.concatenate([part.to_ndarray()[0] for part in parts])


def speaker_hits(folder, speaker, others, seed, seconds=SECONDS):
    """Return, for each second of speech, whether the speaker alone was said to speak."""
    rng = np.random.default_rng(seed)
    names = rng.permutation([speaker, *rng.choice(others, 3, replace=False)]).tolist()
    clips = [clip(name, seconds, TILE) for name in names]
    seat = names.index(speaker)
    seconds = len(clips[seat]) // FPS

    def draw(time_s):
        tiles = [looped(images, round(time_s * FPS)) for images in clips]
        return gallery(tiles, size=(2 * TILE[0], 2 * TILE[1]))[..., ::-1]

    sound = sound_of(speaker)[: seconds * RATE]
    video = write(folder / "call.mp4", seconds, draw=draw, rate=FPS, sound=sound)
    meeting = folder / "call.toml"
    seats = ", ".join(f'{{id = "P{n}"}}' for n in range(4))
    meeting.write_text(f'layout = "call"\nvideo = "call.mp4"\nparticipants = [{seats}]')
    said = [second.speaking >= 0.5 for second in offline.seconds(open_source([meeting]))]
    spoken = speech(observed(alone(audio=str(video)))["P1"])
    return [
        np.flatnonzero(who).tolist() == [seat]
        for who, heard in zip(said, spoken, strict=False)
        if heard
    ]
