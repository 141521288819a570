"""The three commands of docs/study.md, on composed tables."""

import json
import shlex
import shutil
import subprocess
import sys

import pandas as pd

from tests.support import ROOT, cli

ROLES = """game,participant,role,condition
g1,P1,werewolf,quiet
g1,P2,villager,quiet
g1,P3,seer,quiet
g2,P1,villager,noisy
g2,P2,werewolf,noisy
g2,P3,seer,noisy
Game #3,P1,seer,quiet
Game #3,P2,villager,quiet
Game #3,P3,werewolf,quiet
"""
SECONDS = 10  # enough for look-at to settle


def compose(data, folder):
    """Compose the smallest table that can be scored: three people who look round in turn."""
    titles = [f"P{a}_TO_{b}" for a in (1, 2, 3) for b in ("LAPTOP", "P1", "P2", "P3")]
    rows = [
        [
            row,
            *(int(to == 1 + (seat + 1 + row // 6 % 2) % 3) for seat in range(3) for to in range(4)),
        ]
        for row in range(3 * SECONDS)
    ]
    script = folder.with_name("script.csv")
    folder.mkdir(parents=True)
    pd.DataFrame(rows, columns=["TIME", *titles]).to_csv(script, index=False)
    options = ["--start=0", f"--seconds={SECONDS}", f"--faces={data / 'head_pose'}"]
    tool = data.parent / "tools" / "compose_table.py"
    subprocess.run([sys.executable, tool, script, folder, *options], check=True)


def test_from_videos_and_roles_to_the_study_table_and_an_evaluation(data, tmp_path, cache):
    compose(data, tmp_path / "videos" / "g1")
    for game in ("g2", "Game #3"):
        shutil.copytree(tmp_path / "videos" / "g1", tmp_path / "videos" / game)
    (tmp_path / "roles.csv").write_text(ROLES)
    lines = (ROOT / "docs" / "study.md").read_text(encoding="utf-8").splitlines()
    init, study, evaluate = [shlex.split(x)[1:] for x in lines if x.startswith("meeting-an")][:3]

    def decoded():
        return {file: file.stat().st_mtime_ns for file in cache.rglob("events.jsonl.gz")}

    cli(*init, cwd=tmp_path)
    cli(*study, "--jobs=1", cwd=tmp_path)
    once = decoded()
    cli(*evaluate, "--jobs=1", cwd=tmp_path)
    assert len(once) == 3
    assert decoded() == once

    table = pd.read_csv(tmp_path / "tables" / "rounds.csv")
    given = pd.read_csv(tmp_path / "roles.csv")
    pd.testing.assert_frame_equal(table[given.columns], given)
    assert table["deceiver"].tolist() == (given["role"] == "werewolf").tolist()
    assert (table[["face_found_share", "gaze_known_share", "speech_known_share"]] > 0.8).all(
        axis=None
    )
    assert table[["watched", "suspicion"]].notna().all(axis=None)
    provenance = json.loads((tmp_path / "tables" / "provenance.json").read_text())
    assert "face_landmark.tflite" in provenance["recordings"]["g1"]["weights_sha256"]
    results = json.loads((tmp_path / "results.json").read_text())["results"]
    # The three games are one video, and each seat is the werewolf once: exactly chance.
    (rank,) = (result for result in results if result["method"] == "deceptionrank live")
    assert (rank["games"], rank["rows"], rank["auroc"]) == (3, 9, 0.5)
