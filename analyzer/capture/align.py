"""Finding when each recording began, from the sound that they share."""

import logging

import msgspec
import numpy as np
from numpy.typing import NDArray

from analyzer.capture.files import Pump, file_sound
from analyzer.capture.sound import Track
from analyzer.capture.source import Source, amended
from analyzer.meeting import Media, Meeting
from analyzer.perception.voice import RATE
from bridge.errors import UserError

Onsets = NDArray[np.float32]

STEPS = 100  # a second
HOP = RATE // STEPS
BAND_STARTS = [2, 4, 7, 11, 16, 22, 30, 40]  # in 100 Hz; the last only ends the band before it
LISTEN_S = 20 * 60
PEAK_WIDTH_S = 0.25
MIN_CONTRAST = 1.6  # the best match over the next best; unrelated sounds stay near 1

log = logging.getLogger(__name__)


def aligned(meeting: Meeting) -> Meeting:
    """Return the meeting with every file's offset filled in. Time 0 is the first to start."""
    if meeting.live:
        raise UserError("`align` is for files; live sources are placed by when they arrive")
    everyone = [meeting, *meeting.participants]
    paths = dict.fromkeys(path for m in everyone for path in (m.video, m.audio) if path)
    log.info("Aligning %d files by their sound", len(paths))
    heard = {path: found for path in paths if len(found := onsets(path))}
    offsets_s = _offsets_s(heard)
    for path in paths:
        if path in offsets_s:
            log.info("%s starts at %.2f s", path, offsets_s[path])
        else:
            log.warning("%s has no sound to align by, so it keeps its `offset_s`", path)

    def offsets(media: Media) -> dict[str, float | None]:
        return {
            "offset_s": offsets_s.get(media.video or "", media.offset_s),
            "audio_offset_s": offsets_s.get(media.audio or "", media.audio_offset_s),
        }

    return msgspec.structs.replace(amended(meeting, offsets), align=False)


def _offsets_s(heard: dict[str, Onsets]) -> dict[str, float]:
    """Place each file against any that is already placed, since not all need overlap."""
    references = list(heard)[:1]
    placed = dict.fromkeys(references, 0.0)
    for reference in references:  # it grows as files are placed
        for path in [path for path in heard if path not in placed]:
            if (found_s := lag_s(heard[reference], heard[path])) is not None:
                placed[path] = placed[reference] + found_s
                references.append(path)
    for path in heard:
        if path not in placed:
            raise UserError(
                f"{path}: its first {LISTEN_S // 60} minutes share no sound with {references[0]}; "
                "remove `align` and give each file's `offset_s`"
            )
    first_s = min(placed.values(), default=0.0)
    return {path: round(offset_s - first_s, 2) for path, offset_s in placed.items()}


def onsets(path: str) -> Onsets:
    """Return the rise in loudness [step, band], which distance and microphones hardly change."""
    track = Track(None)
    pump = Pump(file_sound(Source(path, Media()), lambda _: None), track.add)
    window = np.hanning(HOP).astype(np.float32)
    powers = []
    for second in range(LISTEN_S):
        more = pump.run(second + 1)
        samples = track.take(second)
        samples = np.zeros(RATE, np.float32) if samples is None else np.nan_to_num(samples)
        spectrum = np.abs(np.fft.rfft(samples.reshape(STEPS, HOP) * window)) ** 2
        powers.append(np.add.reduceat(spectrum, BAND_STARTS, axis=1)[:, :-1])
        if not more:
            break
    pump.items.close()
    power = np.concatenate(powers)
    if not power.any():
        return np.empty((0, 0), np.float32)
    floor = np.quantile(power[power.any(axis=1)], 0.2, axis=0) + 1e-12  # hides the mic's own hiss
    loudness = np.log(power + floor)
    rise = np.maximum(np.diff(loudness, axis=0), 0) * power[:-1].any(axis=1, keepdims=True)
    return np.asarray(rise - rise.mean(axis=0), np.float32)


def lag_s(reference: Onsets, other: Onsets) -> float | None:
    """Return how long after `reference` the `other` began, or None if nothing clearly matches."""
    size = 1 << (len(reference) + len(other)).bit_length()
    cross = np.fft.rfft(reference, size, axis=0) * np.fft.rfft(other, size, axis=0).conj()
    match = np.roll(np.fft.irfft(cross.sum(axis=1), size), len(other))
    best = int(match.argmax())
    rivals = match[np.abs(np.arange(size) - best) > PEAK_WIDTH_S * STEPS]
    return (best - len(other)) / STEPS if match[best] > MIN_CONTRAST * rivals.max() else None
