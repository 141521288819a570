"""One bare file, as a user gives it."""

import functools
import os
import shutil
import subprocess

import numpy as np
import pytest

from analyzer.analysis import offline
from analyzer.setup.init.one_video import write_found
from analyzer.sources.discovery import stretches
from analyzer.sources.opening import open_source
from bridge.errors import UserError
from tests.support import COMMAND, DATA
from tests.support.faces import clip, gallery, looped, tiles_of
from tests.support.media import write

pytestmark = pytest.mark.usefixtures("data")

CASES = DATA.parent / "cases"


@functools.cache
def opened(path, **options):
    return open_source([path], **options)


def by_person(source):
    return {own[0].participant: own for own in zip(*offline.events(source), strict=True)}


def seen(source):
    return {id_: [bool(e.face) for e in own] for id_, own in by_person(source).items()}


def talk_s(source):
    return {id_: sum(e.speaking or 0 for e in own) for id_, own in by_person(source).items()}


def test_a_profile_photograph_is_nobody_and_the_speech_is_the_talkers():
    source = opened(CASES / "gallery_with_photo.mp4", limit_s=8)
    assert source.meeting.layout == "call"
    assert [set(tiles_of([e.face for e in own])) for own in by_person(source).values()] == [
        {0}, {1}, {2},
    ]  # fmt: skip
    assert talk_s(source) == pytest.approx({"P1": 7.5, "P2": 0, "P3": 0}, abs=0.6)
    assert "Found 3 people in gallery_with_photo.mp4, and assumed a call" in source.notices[0]


def test_a_speaker_who_is_never_seen_is_a_person_with_no_face():
    source = opened(CASES / "gallery_camera_off.mp4")
    spoken = talk_s(source)
    assert 17.4 <= spoken.pop("V1") <= 19  # the clip lasts 19 s, with hardly a pause
    assert spoken == {"P1": 0, "P2": 0}
    assert not any(event.frames for event in by_person(source)["V1"])


def test_speaker_view_is_two_people_who_talk_in_their_own_stretches():
    source = opened(CASES / "speaker_view.mp4")
    first = np.arange(32) // 8 % 2 == 0
    assert seen(source) == {"P1": first.tolist(), "P2": (~first).tolist()}
    for own, turn in zip(by_person(source).values(), (first, ~first), strict=True):
        speaking = np.array([event.speaking for event in own])
        assert speaking[turn].mean() > 0.85
        assert speaking[~turn].mean() < 0.05


@pytest.mark.parametrize(
    ("name", "fps", "count", "layout"),
    [
        ("wild/three_standing.mp4", 10, 3, "room"),
        ("wild/two_profiles.avi", 10, 2, "room"),
        ("wild/crosstalk_two.avi", 5, 2, "call"),
    ],
)
def test_real_videos_give_their_people_and_their_layout(name, fps, count, layout):
    source = open_source([DATA / name], fps=fps)
    assert sum(map(any, seen(source).values())) == count
    assert (source.meeting.layout, source.meeting.screens) == (layout, layout == "call")


def test_one_person_gives_what_their_own_camera_gives():
    path = DATA / "talking/sentence_a.mpg"
    found, own = open_source([path]), open_source([path], find_people=False)
    assert found.roster == own.roster
    assert by_person(found) == by_person(own)
    assert write_found(found, DATA) == []


def test_stretches_on_two_cores_keep_identities_through_a_reshuffle(tmp_path, monkeypatch):
    clips = [clip(f"talking/{name}.mp4") for name in ("glasses", "dim")]

    def draw(time_s):
        tiles = [looped(images, round(10 * time_s)) for images in clips]
        return gallery(tiles[:: 1 if time_s < 4 else -1], size=(640, 180))[..., ::-1]

    monkeypatch.setattr(stretches, "MIN_STRETCH_S", 3)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    people = by_person(open_source([write(tmp_path / "call.mp4", 6, draw=draw, rate=10)]))
    assert [[e.face.x[0] < 0 for e in own] for own in people.values()] == [
        [True] * 4 + [False] * 2,
        [False] * 4 + [True] * 2,
    ]
    assert {len(event.face.t_s) for own in people.values() for event in own} == {10}


def test_a_pan_over_people_who_are_never_seen_together_is_a_room(tmp_path):
    clips = [clip(f"talking/{name}.mp4") for name in ("glasses", "dim")]

    def draw(time_s):
        first, second = (looped(images, round(10 * time_s)) for images in clips)
        wall, left = np.full((180, 160, 3), 128, np.uint8), round(80 * time_s)
        return np.hstack([wall, first, wall, second, wall])[:, left : left + 320, ::-1]

    source = open_source([write(tmp_path / "pan.mp4", 10, draw=draw, rate=10)])
    assert (source.roster.ids, source.meeting.layout) == (["P1", "P2"], "room")


def test_a_video_of_nobody_says_so(tmp_path):
    poster = clip("talking/dim.mp4")[0]
    video = write(tmp_path / "screen.mp4", 2, draw=lambda _: poster, sway=0, rate=5)
    with pytest.raises(UserError, match=r"screen\.mp4: nobody was found; .* it has no sound"):
        open_source([video])


def edited(folder, *changes):
    path, _ = write_found(opened(CASES / "speaker_view.mp4"), folder)
    text = path.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    path.write_text(text)
    return path


def test_people_are_named_without_the_video(tmp_path):
    path = edited(tmp_path, ('id = "P1"', 'id = "Jim"'), ("speaker_view.mp4", "gone.mp4"))
    before, after = opened(CASES / "speaker_view.mp4"), open_source([path])
    assert list(seen(after)) == ["Jim", "P2"]
    assert list(seen(after).values()) == list(seen(before).values())
    assert list(talk_s(after).values()) == pytest.approx(list(talk_s(before).values()))


def test_people_are_dropped_or_merged(tmp_path):
    path = edited(tmp_path)
    whole = talk_s(open_source([path]))
    path.write_text(text := path.read_text().rpartition("[[participants]]")[0])
    assert talk_s(open_source([path])) == {"P1": whole["P1"]}
    path.write_text(text.replace('\nfound_as = ["P1"]', '\nfound_as = ["P1", "P2"]'))
    assert seen(open_source([path])) == {"P1": [True] * 32}
    assert talk_s(open_source([path]))["P1"] == pytest.approx(sum(whole.values()), abs=0.5)


@pytest.mark.parametrize(
    ("found_as", "cause"), [("P9", "those found are P1, P2"), ("P1", "keep one section")]
)
def test_a_wrong_found_as_is_refused(tmp_path, found_as, cause):
    with pytest.raises(UserError, match=cause):
        open_source([edited(tmp_path, ('found_as = ["P2"]', f'found_as = ["{found_as}"]'))])


def test_a_second_run_replaces_its_own_meeting_file_and_never_an_edited_one(tmp_path):
    assert edited(tmp_path) == edited(tmp_path, ('name = "P1"', 'name = "Jim"'))
    assert edited(tmp_path).name == "speaker_view-2.toml"
    assert "Jim" in (tmp_path / "speaker_view.toml").read_text()


def test_init_writes_a_contact_sheet_and_a_meeting_file(tmp_path):
    shutil.copy(DATA / "wild/three_standing.mp4", tmp_path / "hall.mp4")
    command = [*COMMAND, "init", "hall.mp4", "--layout", "call"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "P1: top left" in done.stderr
    assert (tmp_path / "hall.people.html").read_text().count("data:image/jpeg") == 3
    assert open_source([tmp_path / "hall.toml"]).meeting.layout == "call"
