import contextlib
import pickle
import socket
from fractions import Fraction
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest

from analyzer.sources.feed import Link
from analyzer.sources.media import intake
from analyzer.sources.media.feeds import capture_feeds, prepare
from bridge.errors import UserError
from tests.support.media import PANS, alone, observed, photo, speech, turns, write, yaws

pytestmark = pytest.mark.usefixtures("data")


def events_of(video, link=None, **settings):
    return observed(alone(video, **settings), link)["P1"]


@pytest.fixture(scope="module")
def plain(data, tmp_path_factory):
    return write(tmp_path_factory.mktemp("plain") / "plain.mp4", sound=turns(3))


@pytest.fixture(scope="module")
def expected(plain):
    """The plain file's yaw in each of its seconds."""
    found = yaws(events_of(plain))
    assert found == pytest.approx(PANS, abs=14)
    return found


def like(angles):
    return pytest.approx(angles, abs=3)


def test_a_feed_gives_ten_frames_a_second_and_the_same_events_each_time(plain):
    link = Link()
    (feed,) = pickle.loads(pickle.dumps(capture_feeds(alone(plain))))
    events = [event for (event,) in feed.events(link)]
    assert [(e.second, e.frames, len(e.face.t_s)) for e in events] == [
        (s, 10, 10) for s in range(3)
    ]
    assert speech(events) == [False, True, False]
    assert (feed.seconds, link.drops, link.state, link.detail) == (3, 0, "ended", None)
    assert events == events_of(plain)


WEBM = {"codec": "libvpx", "options": {"deadline": "realtime"}, "sound_codec": "libopus"}
FORMATS = {
    "hevc.mov": {
        "codec": "libx265",
        "options": {"preset": "ultrafast", "x265-params": "log-level=none"},
    },
    "ten-bit.mkv": {"pixels": "yuv420p10le", "sound_codec": "flac"},
    "browser.webm": WEBM | {"sound_rate": 48_000, "container_options": {"live": "1"}},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2"}, "sound_codec": "libmp3lame"},
    "h264.avi": {"sound_codec": "pcm_s16le"},
    "mjpeg.avi": {"codec": "mjpeg", "pixels": "yuvj422p", "sound_codec": "pcm_s16le"},
    "old.wmv": {"codec": "wmv2", "sound_codec": "wmav2", "sound_rate": 44_100},
    "broadcast.ts": {"sound_rate": 48_000},
    "interlaced.ts": {"codec": "mpeg2video", "options": {"flags": "+ildct+ilme"}},
    "interlaced.mp4": {"options": {"preset": "superfast", "x264-params": "tff=1"}},
    "odd.mkv": {"pixels": "yuv444p", "draw": lambda t: photo(PANS[int(t)])[:-1, :-3]},
    "Zoë's 100%d: take #1?.mp4": {},
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_angles_and_speech(name, tmp_path, expected):
    link = Link()
    events = events_of(write(tmp_path / name, sound=turns(3), **FORMATS[name]), link)
    assert yaws(events[:3]) == like(expected)
    assert speech(events[:3]) == [False, True, False]
    assert 29 <= sum(event.frames for event in events) <= 31
    assert link.detail is None


def test_a_changing_frame_rate_leaves_each_second_in_its_place(tmp_path, expected):
    times = [*np.arange(150) / 30, *(5 + np.arange(50) / 10)]
    events = events_of(write(tmp_path / "variable.mp4", times=times, rate=30))
    assert [event.frames for event in events] == [10] * 10
    assert yaws(events) == like((expected * 4)[:10])


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_a_rotation_tag_gives_the_upright_angles(quarter_turns, tmp_path, expected):
    path = write(
        tmp_path / "phone.mp4",
        rate=10,
        draw=lambda t: np.rot90(photo(PANS[int(t)]), -quarter_turns),
        setup=lambda video: video.set_display_rotation(90 * quarter_turns),
    )
    assert yaws(events_of(path)) == like(expected)


def test_narrow_pixels_and_a_declared_mirror_give_the_plain_angles(tmp_path, expected):
    def squeeze(video):
        video.codec_context.sample_aspect_ratio = Fraction(3, 2)

    path = write(
        tmp_path / "anamorphic.mp4",
        draw=lambda t: cv2.resize(photo(PANS[int(t)]), (256, 288))[:, ::-1],
        setup=squeeze,
    )
    assert yaws(events_of(path, mirrored=True)) == like(expected)


def test_joined_files_with_a_new_size_sound_format_and_clock_run_on(tmp_path, expected):
    first = write(tmp_path / "a.ts", sound=turns(3), sound_rate=48_000)
    second = write(
        tmp_path / "b.ts",
        draw=lambda t: cv2.resize(photo(PANS[int(t)]), (512, 384)),
        sound=turns(3),
        sound_rate=44_100,
        layout="stereo",
    )
    (tmp_path / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    events = events_of(tmp_path / "joined.ts")[:6]
    assert yaws(events) == like(expected * 2)
    assert speech(events) == [False, True, False] * 2


@pytest.mark.parametrize(
    ("codec", "rate", "layout"),
    [("pcm_s16le", 44_100, "stereo"), ("pcm_mulaw", 8000, "mono"), ("pcm_f32le", 96_000, "mono")],
)
def test_sound_in_any_form_gives_the_same_speech(codec, rate, layout, tmp_path):
    sound = turns(4.013)  # the last frame is short
    path = tmp_path / "voice.wav"
    write(path, codec=None, sound=sound, sound_codec=codec, sound_rate=rate, layout=layout)
    events = events_of(None, audio=str(path))
    assert speech(events) == [False, True, False, True]
    assert all(event.face is None and event.frames == 0 for event in events)


def test_no_face_and_no_sound_are_unknown(tmp_path):
    path = write(tmp_path / "wall.mp4", 2, draw=lambda _: np.full((96, 128, 3), 128, np.uint8))
    assert [(e.frames, e.face, e.voice) for e in events_of(path)] == [(10, None, None)] * 2


def test_separate_sound_has_its_own_offset_and_end(plain, tmp_path, expected):
    sound = write(tmp_path / "voice.flac", codec=None, sound=turns(4), sound_codec="flac")
    events = events_of(plain, offset_s=1, audio=str(sound), audio_offset_s=2)
    assert yaws(events) == like([None, *expected, None, None])
    assert speech(events) == [None, None, False, True, False, True]


def test_a_negative_offset_skips_the_start(tmp_path, expected):
    path = write(tmp_path / "early.mp4", 10, rate=10, sound=turns(10))
    events = events_of(path, offset_s=-7)
    assert yaws(events) == like([expected[1], expected[2], expected[0]])
    assert speech(events) == [True, False, True]
    assert observed(alone(path, offset_s=-60)) == {}


def test_cover_art_is_not_video(tmp_path):
    path = tmp_path / "song.flac"
    with av.open(str(path), "w") as file:
        audio = file.add_stream("flac", rate=16_000, layout="mono")
        cover = file.add_stream("mjpeg", width=384, height=288, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic.value
        file.mux(cover.encode(av.VideoFrame.from_ndarray(photo(0), "bgr24")) + cover.encode())
        frame = av.AudioFrame.from_ndarray(turns(2)[None], "flt", "mono")
        frame.sample_rate, frame.pts = 16_000, 0
        file.mux(audio.encode(frame) + audio.encode())
    assert speech(events_of(None, audio=str(path))) == [False, True]
    with pytest.raises(UserError, match=r"holds no video.*as `audio`"):
        prepare(alone(path))


@pytest.mark.parametrize("name", ["cut.mkv", "cut.mp4"])
def test_a_file_cut_short_keeps_its_start_and_says_what_is_lost(name, tmp_path, expected, caplog):
    index_first = {"movflags": "faststart"} if name.endswith("mp4") else {}
    path = write(tmp_path / name, 8, rate=10, container_options=index_first)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert yaws(events_of(path)[:3]) == like(expected)
    assert "no pictures after 0:00:0" in caplog.text
    assert "should last 0:00:08" in caplog.text


@pytest.mark.parametrize("name", ["hole.mkv", "hole.mp4", "hole.ts"])
def test_damage_in_the_middle_leaves_the_rest_in_place(name, tmp_path, expected, caplog):
    path = write(tmp_path / name, 12, rate=10, sound=turns(12), sound_rate=48_000)
    content = np.fromfile(path, np.uint8)
    content[len(content) * 4 // 10 : len(content) * 6 // 10] = 0
    content.tofile(path)
    events = events_of(path)
    assert yaws(events[:3]) == like(expected)
    assert yaws(events[9:12]) == like(expected)
    assert speech(events[9:12]) == [True, False, True]
    assert "pictures damaged or missing at 0:00:0" in caplog.text


@pytest.mark.parametrize("name", ["noise.ts", "noise.mkv", "noise.mp4", "noise.avi"])
def test_random_damage_is_refused_or_reported(name, tmp_path, monkeypatch):
    blind = SimpleNamespace(see=lambda *_: None, take=lambda _: [None], close=lambda: None)
    monkeypatch.setattr(intake, "FaceWatcher", lambda *_, **__: blind)
    path = write(tmp_path / name, draw=lambda t: np.roll(photo(0)[::4, ::4], int(t * 25), axis=1))
    whole, rng, read = np.fromfile(path, np.uint8), np.random.default_rng(0), 0
    for _ in range(25):
        damaged, link = whole.copy(), Link()
        damaged[rng.integers(len(whole), size=30)] = rng.integers(256, size=30)
        damaged.tofile(path)
        with contextlib.suppress(UserError):
            frames = sum(event.frames for event in observed(alone(path), link).get("P1", []))
            assert frames >= 20 or link.detail, "more than a second of 30 frames went unsaid"
            read += frames > 0
    assert read >= 10


def test_a_stream_that_turns_up_midway_is_ignored(tmp_path):
    silent = write(tmp_path / "a.ts", 9, draw=lambda _: photo(0)[::4, ::4], rate=1)
    voiced = write(tmp_path / "b.ts", 2, draw=lambda _: photo(0)[::4, ::4], rate=1, sound=turns(2))
    (tmp_path / "joined.ts").write_bytes(silent.read_bytes() * 3 + voiced.read_bytes())
    assert sum(event.frames for event in events_of(tmp_path / "joined.ts")) == 29


def test_what_is_no_video_is_refused_in_one_line(tmp_path, plain):
    (tmp_path / "notes.txt").write_text("minutes of the meeting\n" * 200)
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "unfinished.mp4").write_bytes(plain.read_bytes()[:5000])
    cv2.imwrite(str(tmp_path / "still.png"), photo(0))
    for path in [*tmp_path.iterdir(), tmp_path / "missing.mp4", tmp_path]:
        with pytest.raises(UserError) as refusal:
            prepare(alone(path))
        assert str(refusal.value).startswith(f"{path}: ")
        assert "\n" not in str(refusal.value)


def test_a_picture_past_the_limit_is_refused_undecoded(tmp_path):
    jpeg = bytearray(cv2.imencode(".jpg", photo(0))[1])
    size_at = jpeg.index(b"\xff\xc0") + 5
    jpeg[size_at : size_at + 4] = (16_000).to_bytes(2) * 2
    with av.open(str(tmp_path / "huge.mkv"), "w") as file:
        stream = file.add_mux_stream("mjpeg", rate=1, width=16_000, height=16_000)
        packet = av.Packet(bytes(jpeg))
        packet.stream, packet.pts, packet.time_base = stream, 0, Fraction(1)
        file.mux(packet)
    with pytest.raises(UserError, match="limit of 35,389,440 pixels"):
        prepare(alone(tmp_path / "huge.mkv"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}/a.ts\n#EXT-X-ENDLIST\n"),
        ("a.mp4", "ffconcat version 1.0\nfile {url}/a.ts\n"),
    ],
)
def test_a_file_cannot_make_ffmpeg_open_the_network(name, text, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        (tmp_path / name).write_text(text.format(url=f"http://127.0.0.1:{server.getsockname()[1]}"))
        with pytest.raises(UserError):
            prepare(alone(tmp_path / name))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
