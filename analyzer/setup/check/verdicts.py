"""What `check` says about devices and sources."""

from collections.abc import Iterator

from analyzer.perception.voice import SILENCE_DB
from analyzer.setup.check.trial import TrialResult
from analyzer.sources.media.cameras import Device, list_cameras
from analyzer.sources.media.microphones import list_microphones
from bridge.errors import UserError

SMALL_FACE_PX = 90  # narrower, and the eyes cannot be read
QUIET_DB = -55.0


def device_lines() -> Iterator[str]:
    yield "Cameras"
    yield from _listed(list_cameras())
    yield "Microphones"
    try:
        yield from _listed(list_microphones())
    except UserError as error:
        yield f"  {error}"


def _listed(devices: list[Device]) -> Iterator[str]:
    for device in devices:
        channels = f" ({device.channels} channels)" if device.channels > 1 else ""
        yield f"  {device.address:<10}{device.name}{channels}"
    if not devices:
        yield "  none found"


def finding_lines(finding: TrialResult) -> Iterator[str]:
    source, picture = finding.source, finding.picture
    if finding.trouble:
        yield f"FAILED {finding.trouble}"
        yield f"       needed by {', '.join(source.people)}"
        return
    facts = ""
    if picture:
        rate = f" at {finding.fps:.0f} frames a second" if finding.fps else ""
        facts = f": {picture.width:.0f}x{picture.height:.0f} {finding.codec}{rate}"
    yield f"ok     {source.name}{facts}"
    seen = {person.id for person in source.seen}
    for person in source.people:
        notes = [_face(finding, person)] if person in seen else []
        notes += [_sound(finding.level_db.get(person))] if person in source.heard else []
        yield f"       {person}: {'; '.join(notes)}"


def _face(finding: TrialResult, person: str) -> str:
    face = finding.faces.get(person)
    if not face or not finding.picture:
        return "NO FACE found"
    width_px = finding.picture.width / face.z[-1]
    advice = " (too small to read the eyes: move closer)" if width_px < SMALL_FACE_PX else ""
    return f"face found, {width_px:.0f} pixels wide{advice}"


def _sound(level_db: float | None) -> str:
    if level_db is None:
        return "NO SOUND"
    if level_db <= SILENCE_DB:
        return "SILENT (is the microphone muted?)"
    advice = " (quiet: speak during the check, or raise the gain)" if level_db < QUIET_DB else ""
    return f"sound up to {level_db:.0f} dB{advice}"
