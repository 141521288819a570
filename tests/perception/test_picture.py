import av
import cv2
import numpy as np
import pytest
from av.video.reformatter import ColorRange

from analyzer.perception.picture import Picture, Window
from tests.support.faces import frames
from tests.support.media import write

# Smooth, colourful and without any symmetry.
SCENE = cv2.resize(np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8), (320, 240))
WINDOW = Window(150, 110, 96)
EXPECTED = SCENE[62:158, 102:198]


def frame_of(image, **conversion):
    return av.VideoFrame.from_ndarray(image.copy(), format="rgb24").reformat(**conversion)


def error(picture, window=WINDOW, expected=EXPECTED):
    return np.abs(picture.crop(window, 96).astype(int) - expected).mean()


PLANAR = ["yuv420p", "yuvj420p", "yuvj422p", "yuv444p", "yuv411p", "yuva420p", "yuv422p12le"]
OTHERS = ["yuv420p10le", "yuv420p10be", "nv12", "p010le", "yuyv422", "rgb24", "bgra", "gbrp"]


@pytest.mark.parametrize("pixels", PLANAR + OTHERS)
def test_every_pixel_format_gives_the_same_crop(pixels):
    assert error(Picture(frame_of(SCENE, format=pixels))) < 2.5


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv420p10le", "nv12"])
def test_a_full_range_tag_is_respected(pixels):
    frame = frame_of(SCENE, format=pixels, dst_color_range=ColorRange.JPEG)
    assert frame.color_range == ColorRange.JPEG
    assert error(Picture(frame)) < 2.5


def test_a_grey_picture_stays_grey():
    grey = cv2.cvtColor(SCENE, cv2.COLOR_RGB2GRAY)
    assert (
        error(Picture(frame_of(SCENE, format="gray")), expected=grey[62:158, 102:198, None]) < 2.5
    )


def test_odd_sizes():
    assert error(Picture(frame_of(SCENE[:239, :317], format="yuv420p"))) < 2.5


def test_wide_pixels_are_made_square():
    picture = Picture(frame_of(SCENE, format="yuv420p", width=240), pixel_aspect=4 / 3)
    assert (picture.width, picture.height) == (320, 240)
    assert error(picture) < 2.5


def test_a_turned_window():
    picture = Picture(frame_of(SCENE, format="yuv420p"))
    assert error(picture, WINDOW._replace(angle_rad=np.pi / 2), np.rot90(EXPECTED)) < 2.5


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_rotation_tag_and_a_mirror_are_undone(tmp_path, turns, mirrored):
    stored = np.rot90(SCENE[:, ::-1] if mirrored else SCENE, -turns)
    path = write(
        tmp_path / "phone.mp4",
        times=[0],
        draw=lambda time_s: stored[..., ::-1],
        options={"qp": "0"},
        setup=lambda video: video.set_display_rotation(90 * turns),
    )
    picture = Picture(next(frames(path)), mirrored=mirrored)
    assert (picture.width, picture.height) == (320, 240)
    assert error(picture) < 2.5
