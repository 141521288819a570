import cv2

from tests.support import cli
from tests.support.brokers import free_port
from tests.support.media import turns, write


def meeting_file(folder, *videos):
    seats = (f'[[participants]]\nid = "P{n}"\nvideo = "{v}"\n' for n, v in enumerate(videos, 1))
    (folder / "meeting.toml").write_text('layout = "table"\n' + "".join(seats))
    return folder / "meeting.toml"


def test_without_a_file_it_lists_devices():
    headings = [line for line in cli("check").stdout.splitlines() if not line.startswith(" ")]
    assert headings == ["Cameras", "Microphones"]


def test_it_reports_each_source_and_saves_a_picture(data, tmp_path):
    write(tmp_path / "a.mp4", sound=turns(3))
    path = meeting_file(tmp_path, "a.mp4", "lavfi:movie=a.mp4:loop=0,setpts=N/25/TB")
    report = cli("check", path, "--picture", "aim.png", cwd=tmp_path).stdout
    assert "a.mp4: 384x288 h264 at 25 frames a second" in report
    first, second = (line for line in report.splitlines() if "face found" in line)
    assert "sound up to -" in first
    assert "NO SOUND" in second
    assert "the embedded broker answers" in report
    sheet = cv2.imread(str(tmp_path / "aim.png"))
    assert sheet.shape == (480, 1280, 3)
    assert (sheet == (100, 220, 80)).all(axis=2).sum() > 1000  # the boxes
    assert "already holds" in cli("check", "--picture", "aim.png", cwd=tmp_path, status=1).stderr


def test_it_names_every_failure_and_no_password(tmp_path):
    (tmp_path / "notes.mp4").write_text("no video")
    camera = f"127.0.0.1:{free_port()}/live"
    path = meeting_file(tmp_path, "notes.mp4", f"rtsp://me:hunter2@{camera}", "camera:99")
    done = cli("check", path, "--broker", f"mqtt://127.0.0.1:{free_port()}", status=1)
    assert done.stdout.count("FAILED") == 4
    assert f"rtsp://***@{camera}: Connection refused" in done.stdout
    assert "hunter2" not in done.stdout + done.stderr
