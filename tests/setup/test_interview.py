"""Video files stand in for cameras, and a list for the microphones: CI has neither."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from analyzer.cli.app import app
from analyzer.setup.init import interview
from analyzer.setup.meeting_file import load_meeting
from analyzer.sources.media.cameras import Device
from tests.support import media

MICROPHONES = [Device("mic:0", "Desk", 0, 1), Device("mic:3", "Interface", 3, 4)]


@pytest.fixture
def init(data, tmp_path, monkeypatch):
    monkeypatch.setattr(interview, "list_microphones", lambda: MICROPHONES)

    def run(count, *answers):
        cameras = [media.write(tmp_path / f"{n}.mp4", 1, rate=2) for n in range(count)]
        options = [text for camera in cameras for text in ("--camera", str(camera))]
        done = CliRunner().invoke(
            app,
            ["init", "--out", str(tmp_path / "night.toml"), *options],
            input="\n".join(answers) + "\n",
            env={"FORCE_COLOR": "1", "TERM": "xterm-256color", "NO_COLOR": None},
            catch_exceptions=False,
        )
        return load_meeting(tmp_path / "night.toml"), done.output

    return run


def test_names_seats_microphones_and_a_moderator(init):
    names = ['Zoë "李"', "", "=1+1, x", "M"]
    order, microphones = ["1 1 2", "2, 1, 3"], ["2/5", "2/3", "1", "1"]
    meeting, output = init(4, *names, *order, *microphones, "3", "1")
    assert [(p.id, p.name, Path(p.video).name, p.player) for p in meeting.participants] == [
        ("P1", "=1+1, x", "2.mp4", True),
        ("P2", 'Zoë "李"', "0.mp4", True),
        ("P3", "M", "3.mp4", False),
    ]
    first = meeting.participants[0]
    assert (first.audio, first.audio_channel, meeting.audio) == ("mic:Interface", 3, "mic:Desk")
    assert (meeting.id, meeting.layout, meeting.deceivers) == ("night", "table", 1)
    assert "Type each number once" in output
    assert "Type numbers from 1 to 4" in output
    assert "\N{UPPER HALF BLOCK}" in output


def test_one_camera_for_the_room(init):
    meeting, _ = init(1, "A, B", "", "")
    assert (meeting.layout, Path(meeting.video).name) == ("room", "0.mp4")
    assert [(p.name, p.video) for p in meeting.participants] == [("A", None), ("B", None)]


def test_a_game_needs_no_camera(monkeypatch):
    answers = iter(["A, B, C, D, E", ""])
    monkeypatch.setattr(interview, "list_cameras", list)
    monkeypatch.setattr(interview.typer, "prompt", lambda *_, **__: next(answers))
    meeting = interview.interview("night", [], "avalon")
    assert [(p.name, p.video) for p in meeting.participants] == [(name, None) for name in "ABCDE"]
    assert (meeting.game, meeting.deceivers) == ("avalon", None)
