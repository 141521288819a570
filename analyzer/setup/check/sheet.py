"""Pictures of what each source shows, for aiming cameras and telling them apart."""

import math

import cv2
import numpy as np

from analyzer.perception.picture import Picture, Pixels, Window
from analyzer.setup.check.trial import TrialResult
from bridge.messages import Face

TILE = (640, 480)
GREEN, AMBER, WHITE = (80, 220, 100), (255, 180, 40), (255, 255, 255)
CAPTION_PX = 28


def thumbnail(picture: Picture, width: int, height: int) -> Pixels:
    """Return the whole picture as RGB, upright and unmirrored, fitted within a size."""
    side = max(picture.width, picture.height)
    size = math.ceil(side / 2) * 2
    square = picture.crop(Window(picture.width / 2, picture.height / 2, side), size)
    top, left = round((size - picture.height) / 2), round((size - picture.width) / 2)
    zoom = min(width / picture.width, height / picture.height)
    fitted = (round(picture.width * zoom), round(picture.height * zoom))
    whole = square[top : size - top, left : size - left]
    return np.asarray(cv2.resize(whole, fitted, interpolation=cv2.INTER_AREA), np.uint8)


def annotated(finding: TrialResult) -> Pixels:
    """Return an RGB tile: the picture, a box and a heading for each face, and a caption."""
    tile = np.zeros((TILE[1], TILE[0], 3), np.uint8)
    missing = [person.id for person in finding.source.seen if person.id not in finding.faces]
    caption = f"no face: {', '.join(missing)}" if missing else ", ".join(finding.faces)
    if finding.picture:
        image = thumbnail(finding.picture, TILE[0], TILE[1] - CAPTION_PX)
        for person, face in finding.faces.items():
            _mark(image, person, face)
        left = (TILE[0] - image.shape[1]) // 2
        tile[CAPTION_PX : CAPTION_PX + len(image), left : left + image.shape[1]] = image
    else:
        caption = f"no picture: {', '.join(missing)}"
    _write(tile, caption, (8, CAPTION_PX - 8), AMBER if missing else WHITE)
    return tile


def contact_sheet(findings: list[TrialResult], suffix: str) -> bytes:
    """Return the tiles as one image file of the kind that the suffix names."""
    tiles = [annotated(finding) for finding in findings]
    columns = math.ceil(math.sqrt(len(tiles)))
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % columns)
    sheet = np.vstack([np.hstack(tiles[i : i + columns]) for i in range(0, len(tiles), columns)])
    return cv2.imencode(suffix, cv2.cvtColor(sheet, cv2.COLOR_RGB2BGR))[1].tobytes()


def _mark(image: Pixels, person: str, face: Face) -> None:
    height, width = image.shape[:2]
    side = width / face.z[-1]
    centre = np.array([width / 2 + face.x[-1] * side, height / 2 - face.y[-1] * side])
    # Someone who turns to their right points toward the picture's left.
    heading = -side * np.sin(np.radians([face.yaw_deg[-1], face.pitch_deg[-1]]))
    half = side * np.array([0.6, 0.75])
    middle, tip, corner, opposite = (
        (round(x), round(y)) for x, y in (centre, centre + heading, centre - half, centre + half)
    )
    cv2.rectangle(image, corner, opposite, GREEN, 2)
    cv2.arrowedLine(image, middle, tip, GREEN, 2, cv2.LINE_AA)
    _write(image, person, (corner[0], max(corner[1] - 6, 16)), GREEN)


def _write(image: Pixels, text: str, at: tuple[int, int], colour: tuple[int, int, int]) -> None:
    cv2.putText(image, text, at, cv2.FONT_HERSHEY_SIMPLEX, 0.6, colour, 1, cv2.LINE_AA)
