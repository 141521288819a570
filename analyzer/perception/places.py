"""Where faces are in a picture. Regions and reading order are as a viewer sees the video."""

import math
from itertools import combinations

from analyzer.perception.mesh import MARGIN
from analyzer.perception.picture import Picture, Window

Region = tuple[float, float, float, float]  # left, top, width, height, as shares of the picture

CORE = 0.5  # this much of a face's width and height must lie in its region
ROW_GAP = 0.25  # of the picture's height: heads in one row differ by less
TILE_REACH = 0.35  # of its tile's width and height: a face is at most this far from the middle


def shown(window: Window, picture: Picture) -> Window:
    """Convert between the unmirrored picture and the video as it plays, either way."""
    return window._replace(x=picture.width - window.x) if picture.mirrored else window


def in_region(face: Window, region: Region, picture: Picture) -> bool:
    left, top, width, height = region
    x, y, side, _ = shown(face, picture)
    reach = CORE * side / MARGIN / 2
    across = left * picture.width + reach <= x <= (left + width) * picture.width - reach
    return across and top * picture.height + reach <= y <= (top + height) * picture.height - reach


def region_window(region: Region, picture: Picture) -> Window:
    """Return the smallest square that covers a region."""
    left, top, width, height = region
    x, y = (left + width / 2) * picture.width, (top + height / 2) * picture.height
    return shown(Window(x, y, max(width * picture.width, height * picture.height)), picture)


def region_around(face: Window, picture: Picture) -> Region:
    x, y, side, _ = shown(face, picture)
    left, right = max(x - side / 2, 0), min(x + side / 2, picture.width)
    top, bottom = max(y - side / 2, 0), min(y + side / 2, picture.height)
    width, height = (right - left) / picture.width, (bottom - top) / picture.height
    return left / picture.width, top / picture.height, width, height


def off_centre(face: Window, picture: Picture) -> float:
    """Return 0 at the middle of the picture's width and 1 at its edge."""
    return abs(2 * face.x / picture.width - 1)


def prominence(face: Window, picture: Picture) -> float:
    """A camera's own person is near it and in front of it."""
    return face.side * (1 - 0.7 * off_centre(face, picture))


def tiles_of(faces: list[Window], count: int, picture: Picture) -> list[int] | None:
    """Return each face's number in a gallery of `count` tiles, if they do lie on such a grid."""
    columns = math.ceil(math.sqrt(count))
    rows, numbers = math.ceil(count / columns), []
    for x, y, _, _ in (shown(face, picture) for face in faces):
        column, across = divmod(x / picture.width * columns, 1)
        row, down = divmod(y / picture.height * rows, 1)
        if max(abs(across - 0.5), abs(down - 0.5)) > TILE_REACH:
            return None
        numbers.append(round(row * columns + column))
    return numbers if len(set(numbers)) == len(faces) else None


def reading_order(faces: list[Window], picture: Picture) -> list[Window]:
    """Order faces row by row from the top, and each row from the left."""
    faces = sorted(faces, key=lambda face: face.y)
    if len(faces) > 1:
        gap, cut = max((faces[i].y - faces[i - 1].y, i) for i in range(1, len(faces)))
        stacked = any(abs(a.x - b.x) < abs(a.y - b.y) for a, b in combinations(faces, 2))
        if stacked or gap > ROW_GAP * picture.height:
            return reading_order(faces[:cut], picture) + reading_order(faces[cut:], picture)
    return sorted(faces, key=lambda face: shown(face, picture).x)
