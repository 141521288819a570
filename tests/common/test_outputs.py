import os
import stat

import pytest

from analyzer.common.outputs import scores_file, staged, whole_file, write_whole
from bridge.errors import UserError
from bridge.messages import Frame
from tests.support.games import read_frames


def write(path, places, *, live=True, resumed=False):
    with scores_file(path, live=live) as file:
        for meeting, second in places:
            file.write(Frame(meeting=meeting, second=second, participants={}), resumed=resumed)


def places(path):
    return [(frame["meeting"], frame["second"]) for frame in read_frames(path)]


def test_a_write_that_is_stopped_leaves_the_earlier_file_and_nothing_else(tmp_path):
    write_whole(path := tmp_path / "a.txt", "earlier")

    def stopped():
        with whole_file(path) as new:
            new.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        stopped()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.txt", "earlier")]


def test_a_replaced_file_keeps_its_permissions_and_its_links(tmp_path):
    (path := tmp_path / "a").touch(mode=0o600)
    (link := tmp_path / "link").symlink_to(path)
    write_whole(link, "new")
    assert (link.is_symlink(), path.read_text()) == (True, "new")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_whole(pipe, "page")
    assert (os.read(reader, 10), pipe.is_fifo()) == (b"page", True)
    os.close(reader)


def test_force_removes_our_stale_files_and_none_of_the_users(tmp_path):
    def run(names, **settings):
        with staged(tmp_path, names, command="test", **settings) as scratch:
            for name in names:
                (scratch / name).write_text('{"type":"recording"}' if "jsonl" in name else name)

    run(["game-1", "game-2", "edited", "read", "r.jsonl"])
    run(["added"])
    (tmp_path / "edited").write_text("with my notes")
    (tmp_path / "game-3").write_text("mine")
    run(["game-1"], inputs=[tmp_path / "read"], force=True)
    left = sorted(file.name for file in tmp_path.glob("[!.]*"))
    assert left == ["edited", "game-1", "game-3", "r.jsonl", "read"]


def test_a_restarted_service_keeps_earlier_seconds_and_writes_each_once(tmp_path):
    write(path := tmp_path / "s.jsonl", [("a", 0), ("b", 0), ("a", 1)])
    with path.open("ab") as file:
        file.write(b'{"v":1,"meeting":"a","second":2,"parti')
    write(path, [("a", 0), ("a", 1), ("a", 2), ("b", 0), ("b", 1)], resumed=True)
    assert places(path) == [("a", 0), ("b", 0), ("a", 1), ("a", 2), ("b", 1)]


def test_a_later_meeting_with_the_same_id_is_added(tmp_path):
    for _ in range(2):
        write(path := tmp_path / "s.jsonl", [("a", 0), ("a", 1)])
    assert places(path) == [("a", 0), ("a", 1)] * 2


@pytest.mark.parametrize("live", [True, False])
def test_a_second_writer_is_refused(tmp_path, live):
    write(path := tmp_path / "s.jsonl", [("a", 0)])
    with scores_file(path, live=live) as file:
        with pytest.raises(UserError, match="another command is writing"):
            write(path, [("b", 0)], live=live)
        file.write(Frame(meeting="a", second=1, participants={}))
    assert places(path) == [("a", 0), ("a", 1)][not live :]


def test_a_failed_analysis_keeps_the_earlier_scores(tmp_path):
    def failing():
        yield "b", 0
        raise UserError("the video is damaged")

    write(path := tmp_path / "s.jsonl", [("a", 0)], live=False)
    with pytest.raises(UserError, match="damaged"):
        write(path, failing(), live=False)
    assert places(path) == [("a", 0)]
    assert list(tmp_path.iterdir()) == [path]
