import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analyzer.perception.picture import Window
from analyzer.perception.places import reading_order
from tests.support.faces import picture

BLANK = np.zeros((720, 1280, 3), np.uint8)


@given(st.integers(1, 25), st.integers(0, 1000))
def test_any_gallery_is_read_row_by_row(count, seed):
    rng = np.random.default_rng(seed)
    columns = int(np.ceil(count**0.5))
    width, height = 1280 / columns, 720 / columns
    faces = []
    for index in range(count):
        row, column = divmod(index, columns)
        indent = (columns - min(columns, count - row * columns)) / 2  # a short row is centred
        x, y = np.array([indent + column, row]) + rng.uniform(0.4, 0.6, 2)
        faces.append(Window(x * width, y * height, height * rng.uniform(0.4, 0.8)))
    shuffled = [faces[index] for index in rng.permutation(count)]
    assert reading_order(shuffled, picture(BLANK)) == faces


def test_a_row_of_tall_and_short_people_is_read_as_the_video_shows_it():
    faces = [Window(200, 330, 100), Window(500, 200, 100), Window(800, 350, 100)]
    assert reading_order(faces, picture(BLANK)) == faces
    assert reading_order(faces, picture(BLANK, mirrored=True)) == faces[::-1]
