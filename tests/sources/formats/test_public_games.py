import functools
import gzip
import http.server
import os
import tarfile
import threading

import pytest

from tests.support import cli
from tests.support.games import read_frames


@pytest.fixture
def mirror(data, tmp_path):
    """Serve one game as SNAP packs it, and return an environment that points there."""
    game = tmp_path / "network7.csv"
    game.write_bytes(gzip.decompress((data / "resistance/network/network7.csv.gz").read_bytes()))
    with tarfile.open(tmp_path / "release.tar.gz", "w:gz", compresslevel=1) as archive:
        archive.add(game, "comm-f2f-Resistance/network/network7.csv")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/release.tar.gz"
        yield os.environ | {"MEETING_ANALYZER_SNAP_URL": url, "XDG_CACHE_HOME": str(tmp_path)}
        server.shutdown()


def test_a_game_is_fetched_by_number_once(mirror, tmp_path):
    fetched, local = tmp_path / "fetched.jsonl", tmp_path / "local.jsonl"
    replay = ["replay", "snap:7", "--speed", "max", "--no-dashboard", "--seconds", 20]
    cli(*replay, "--scores", fetched, env=mirror)
    (tmp_path / "release.tar.gz").unlink()
    cli("analyze", "snap:7", "--seconds", 20, "--scores", local, env=mirror)
    assert len(read_frames(fetched)) == 20
    assert read_frames(fetched) == read_frames(local)


def test_a_missing_game_or_release_is_explained(mirror, tmp_path):
    assert "no network99.csv" in cli("analyze", "snap:99", env=mirror, status=1).stderr
    (tmp_path / "release.tar.gz").unlink()
    assert "download the release" in cli("analyze", "snap:7", env=mirror, status=1).stderr
