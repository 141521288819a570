"""Fetches one of SNAP's public Resistance games by number, when a user asks for `snap:7`."""

import http.client
import logging
import os
import shutil
import tarfile
import tempfile
import urllib.request
from pathlib import Path, PurePosixPath

from analyzer.common.paths import cache_dir
from bridge.errors import UserError

log = logging.getLogger(__name__)

PAGE = "https://snap.stanford.edu/data/comm-f2f-Resistance.html"
ARCHIVE = "https://snap.stanford.edu/data/comm-f2f-Resistance-network.tar.gz"
TIMEOUT_S = 30
MAX_GAME_BYTES = 200_000_000  # the longest game is a few MB


def fetch_game(name: str) -> Path:
    """Return the cached look-at table for a name such as "snap:7"."""
    number = name.partition(":")[2]
    if not number.isdecimal():
        raise UserError(f"{name}: give a game's number, as in snap:7")
    path = cache_dir() / "snap" / f"network{int(number)}.csv"
    if not path.is_file():
        url = os.environ.get("MEETING_ANALYZER_SNAP_URL", ARCHIVE)
        log.info(f"fetching game {int(number)} of SNAP's comm-f2f-Resistance (Bai et al., 2019)")
        try:
            _extract(url, path)
        except (OSError, EOFError, tarfile.TarError, http.client.HTTPException) as error:
            raise UserError(
                f"{name}: could not fetch the game ({error}); "
                f"download the release from {PAGE} and give its network/{path.name}"
            ) from None
    return path


def _extract(url: str, path: Path) -> None:
    """Read the archive only as far as the game, and store the game whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        urllib.request.urlopen(url, timeout=TIMEOUT_S) as response,
        tarfile.open(fileobj=response, mode="r|*") as archive,
        tempfile.TemporaryDirectory(dir=path.parent) as folder,
    ):
        for member in archive:
            wanted = PurePosixPath(member.name).name == path.name and member.size < MAX_GAME_BYTES
            if wanted and member.isfile() and (game := archive.extractfile(member)):
                with (partial := Path(folder, path.name)).open("wb") as file:
                    shutil.copyfileobj(game, file)
                partial.replace(path)
                return
    raise UserError(f"SNAP's release has no {path.name}; its games are numbered from 0 to 61")
