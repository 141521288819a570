"""Finding when each recording began, from the sound that they share."""

import itertools
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from analyzer.perception.voice import RATE
from analyzer.setup.meeting import Media, Meeting
from analyzer.sources.media.files import sound_seconds
from analyzer.sources.media.source import MediaSource, amended
from bridge.errors import UserError

type Bands = NDArray[np.float32]  # [step, band]

STEPS = 100  # a second
HOP = RATE // STEPS
WINDOW = np.hanning(HOP).astype(np.float32)
BAND_STARTS = [2, 4, 7, 11, 16, 22, 30, 40]  # in 100 Hz; the last only ends the band before it
LISTEN_S = (30, 120, 480, 1200)  # it listens for longer only while some file is not placed
PEAK_WIDTH_S = 0.25
MIN_CONTRAST = 1.6  # the best match over the next best; unrelated sounds stay near 1
MIN_MOMENTS = 12  # that carry the match; any two knocks match each other
IN_STEP_S = 0.05  # sound takes this long to cross a large room
SAME_SOUND_DB = 0.6  # two copies of one sound differ by a level that varies less than this


class Opening:
    """The start of a file's sound, as the power in a few bands."""

    def __init__(self, path: str) -> None:
        self._seconds = sound_seconds(MediaSource(path, Media()))
        self.power: Bands = np.zeros((0, len(BAND_STARTS) - 1), np.float32)

    def listen(self, until_s: int) -> bool:
        """Hear more of it, and return whether there was more."""
        powers = [
            np.add.reduceat(
                np.abs(np.fft.rfft(np.nan_to_num(samples).reshape(STEPS, HOP) * WINDOW)) ** 2,
                BAND_STARTS,
                axis=1,
            )[:, :-1]
            for samples in itertools.islice(self._seconds, until_s - len(self.power) // STEPS)
        ]
        self.power = np.concatenate([self.power, *powers])
        return bool(powers)

    def onsets(self) -> Bands:
        """Return the rise in loudness, which distance and microphones hardly change."""
        sounding = self.power.any(axis=1)
        floor = np.quantile(self.power[sounding], 0.2, axis=0) + 1e-12  # hides the mic's own hiss
        rise = np.maximum(np.diff(np.log(self.power + floor), axis=0), 0) * sounding[:-1, None]
        return np.asarray(rise - rise.mean(axis=0), np.float32)


def align(meeting: Meeting) -> tuple[Meeting, list[str]]:
    """Return the meeting on the clock of its earliest file, and what was done to it.

    Unless `align` insists, given offsets win, and files with no common sound stay as they are.
    """
    if meeting.align and meeting.live:
        raise UserError("`align` is for files; live sources are placed by when they arrive")
    everyone = [meeting, *meeting.participants]
    paths = list(dict.fromkeys(path for m in everyone for path in (m.video, m.audio) if path))
    given = any(media.offset_s or media.audio_offset_s for media in everyone)
    if not meeting.align and (meeting.align is False or meeting.live or given or len(paths) < 2):
        return meeting, []
    openings = {path: Opening(path) for path in paths}
    groups = _groups(openings)
    if meeting.align and len(groups) > 1:
        raise UserError(
            f"{next(iter(groups[1]))}: its first {LISTEN_S[-1] // 60} minutes share no sound with "
            f"{next(iter(groups[0]))}; remove `align` and give each file's `offset_s`"
        )
    apart = [group for group in groups if meeting.align or max(group.values()) > IN_STEP_S]
    offsets_s = {path: offset_s for group in apart for path, offset_s in group.items()}

    def offsets(media: Media) -> dict[str, float | None]:
        return {
            "offset_s": offsets_s.get(media.video or "", media.offset_s),
            "audio_offset_s": offsets_s.get(media.audio or "", media.audio_offset_s),
        }

    meeting, notices = replace(amended(meeting, offsets), align=False), []
    if offsets_s:
        starts = ", ".join(f"{Path(path).name} at {s:.2f} s" for path, s in offsets_s.items())
        notices.append(f"The files were aligned by their sound. They start: {starts}.")
        if others := ", ".join(Path(path).name for path in paths if path not in offsets_s):
            notices.append(f"Give `offset_s` for what shares no sound with them: {others}.")
    if len(groups) == 1 and (shared := _with_one_sound(meeting, openings, groups[0])):
        meeting = shared
        notices.append("Every file holds the same sound, so lips tell who speaks.")
    return meeting, notices


def _groups(openings: dict[str, Opening]) -> list[dict[str, float]]:
    """Return the files that share sound, each with its start after the earliest of them."""
    groups: list[dict[str, float]] = []
    for until_s in LISTEN_S:
        if not any([opening.listen(until_s) for opening in openings.values()]):  # noqa: C419
            break
        sounding = {path: each for path, each in openings.items() if each.power.any()}
        left = {path: each.onsets() for path, each in sounding.items()}
        groups = []
        while left:
            groups.append(_take_group(left))
        muted_so_far = any(len(each.power) for p, each in openings.items() if p not in sounding)
        if len(groups) == 1 and not muted_so_far:
            break
    return groups


def _take_group(left: dict[str, Bands]) -> dict[str, float]:
    """Place each file against any that is already placed, since not all need overlap."""
    first = next(iter(left))
    placed, references = {first: 0.0}, [(first, left.pop(first))]
    for reference, onsets in references:  # it grows as files are placed
        for path in list(left):
            if (found_s := lag_s(onsets, left[path])) is not None:
                placed[path] = placed[reference] + found_s
                references.append((path, left.pop(path)))
    return {path: round(start_s - min(placed.values()), 2) for path, start_s in placed.items()}


def lag_s(reference: Bands, other: Bands) -> float | None:
    """Return how long after `reference` the `other` began, or None if nothing clearly matches."""
    size = 1 << (len(reference) + len(other)).bit_length()
    cross = np.fft.rfft(reference, size, axis=0) * np.fft.rfft(other, size, axis=0).conj()
    match = np.roll(np.fft.irfft(cross.sum(axis=1), size), len(other))
    best = int(match.argmax())
    rivals = match[np.abs(np.arange(size) - best) > PEAK_WIDTH_S * STEPS]
    if match[best] <= MIN_CONTRAST * rivals.max():
        return None
    lag = best - len(other)
    shares = np.multiply(*_common(reference, other, lag)).sum(axis=1) / match[best]
    return lag / STEPS if 1 / np.square(shares).sum() >= MIN_MOMENTS else None


def _common(reference: Bands, other: Bands, lag: int) -> tuple[Bands, Bands]:
    """Return the steps of each that fall together."""
    reference, other = reference[max(lag, 0) :], other[max(-lag, 0) :]
    return reference[: len(other)], other[: len(reference)]


def _with_one_sound(
    meeting: Meeting, openings: dict[str, Opening], starts_s: dict[str, float]
) -> Meeting | None:
    """If everyone's video holds a copy of one sound, as some calls are saved, share that."""
    people = meeting.participants
    videos = [person.video or "" for person in people]
    plain = all(media.audio is media.audio_channel is None for media in (meeting, *people))
    if not plain or len(starts_s) < len(people) or set(videos) != starts_s.keys():
        return None
    first, *others = sorted(starts_s, key=starts_s.__getitem__)
    if max(starts_s.values()) > IN_STEP_S or not others:
        return None  # no one file covers the whole meeting
    for path in others:
        pair = np.array(_common(openings[first].power, openings[path].power, 0)).sum(axis=2)
        tenths = pair[:, : pair.shape[1] // 10 * 10].reshape(2, -1, 10).sum(axis=2) + 1e-12
        loud = tenths[:, tenths[0] >= np.median(tenths[0])]
        if np.std(10 * np.log10(loud[0] / loud[1])) > SAME_SOUND_DB:
            return None
    return replace(meeting, audio=first)
