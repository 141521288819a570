from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analyzer.setup.meeting import Media
from analyzer.sources.media.feeds import prepare
from analyzer.sources.media.passwords import redact, with_login
from bridge.errors import UserError
from tests.support.media import alone

NOISE = st.text("ab:@/#?=&% é\n", max_size=8)


@given(NOISE, NOISE)
def test_no_typed_password_survives_redaction(before, after):
    password = f"{before}SECRET{after}"
    for url in [
        f"rtsp://me:{password}@camera:554/live",
        f"http://camera/video.cgi?user=me&pwd={password}",
        f"rtsp://camera/user=me&password={password}&channel=1.sdp",
    ]:
        assert "SECRET" not in redact(url)


def test_redaction_keeps_what_tells_cameras_apart():
    assert redact("rtsp://me:p@ss@camera:554/seat1") == "rtsp://***@camera:554/seat1"
    assert redact("/videos/me@home?.mp4") == "/videos/me@home?.mp4"


@given(NOISE)
def test_a_typed_password_reaches_the_camera_as_typed(password):
    password = password.replace("%", "")
    parts = urlsplit(with_login(f"rtsp://me:{password}@camera:554/live", Media()))
    assert (parts.hostname, parts.port, parts.path) == ("camera", 554, "/live")
    assert unquote(parts.password) == password


def test_an_at_sign_after_the_host_is_no_login():
    url = "http://camera:8080/video?owner=me@home"
    assert with_login(url, Media()) == url


@pytest.mark.parametrize("setting", ["password_env", "password_file"])
def test_a_password_put_in_the_wrong_setting_is_not_repeated(setting):
    with pytest.raises(UserError, match=setting) as refusal:
        prepare(alone("rtsp://127.0.0.1/live", username="me", **{setting: "hunter2"}))
    assert "hunter2" not in str(refusal.value)
