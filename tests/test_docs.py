"""The commands that the manual shows are real, and its links lead somewhere."""

import gzip
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import typer

from analyzer.cli.app import app
from analyzer.sources.simulation.game import simulate
from bridge.messages import Seat
from tests.support import ROOT, cli
from tests.support.datasets import roles_mark, write_recording
from tests.support.media import RATE, recording, write
from tests.support.recordings import random_recording

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("models/*.md"))]
GROUP = typer.main.get_command(app)
NAMES = GROUP.list_commands(None)
SHORTENED = ("--seconds", 2)
SEATS = "".join(f"[[participants]]\nid = 'P{seat}'\n" for seat in range(1, 7))
EXTRA = {
    "forget": ("--yes",),
    **dict.fromkeys(("analyze", "report", "export"), SHORTENED),
    **dict.fromkeys(("replay", "demo", "run"), (*SHORTENED, "--port", 0, "--broker-port", 0)),
    **dict.fromkeys(("study", "train", "evaluate", "findings"), ("--jobs", 1)),
}


def commands_in(text):
    lines = re.findall(r"^\s*meeting-analyzer (.*)", text, re.MULTILINE)
    return [shlex.split(line.partition(" | ")[0], comments=True) for line in lines]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)


def shown(page):
    return commands_in((ROOT / page).read_text(encoding="utf-8"))


def test_every_command_in_the_manual_and_the_help_parses():
    helps = [GROUP.get_command(None, name).help for name in NAMES]
    found = [args for page in PAGES for args in shown(page)] + commands_in("\n".join(helps))
    assert {args[0] for args in found} == set(NAMES)
    for name, *args in found:
        GROUP.get_command(None, name).make_context(name, args)


def test_the_page_of_commands_lists_them_all():
    text = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert [name for name in NAMES if f"`{name}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles}


@pytest.fixture
def desk(data, composed_table, tmp_path):
    """A folder with the files that the manual names. Its games are simulated."""
    for seat, name in enumerate("abcd", start=1):
        for copy in (f"{name}.mp4", f"P{seat}.mp4"):
            (tmp_path / copy).symlink_to(composed_table / f"P{seat}.mp4")
    shutil.copy(composed_table / "meeting.toml", tmp_path)
    shutil.copy(data / "resistance/network/network7.csv.gz", tmp_path)
    rows = gzip.decompress((tmp_path / "network7.csv.gz").read_bytes()).splitlines(keepends=True)
    (tmp_path / "short.csv").write_bytes(b"".join(rows[:91]))
    (tmp_path / "turns.rttm").write_text("SPEAKER game 1 0.5 1.0 <NA> <NA> P1 <NA> <NA>\n")
    (tmp_path / "call.mp4").symlink_to(data / "wild/crosstalk_two.avi")
    write(tmp_path / "talk.flac", codec=None, sound=recording()[: 6 * RATE], sound_codec="flac")
    (tmp_path / "recordings").mkdir()
    night = random_recording(
        tmp_path / "game-night.jsonl", ["P1", "P2", Seat(id="P3", name="Zoë")], 5
    )
    shutil.copy(night, tmp_path / "recordings")
    for seed in range(4):
        game = simulate(seed, seconds=70)
        write_recording(tmp_path / f"games/{seed}.jsonl", game, [roles_mark(game)])
    return tmp_path


GUIDES = [
    "commands",
    "game",
    "methods/suspicion",
    "one-video",
    "privacy",
    "reports",
    "sound",
    "topics",
]


# Live devices, several machines and a study have tests of their own.
@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in GUIDES)])
def test_a_pages_commands_run(page, desk):
    if page == "docs/game.md":
        (desk / "meeting.toml").write_text(blocks(page, "toml")[0])
    if page == "docs/reports.md":
        (desk / "games/g1.toml").write_text(f"looks = '../short.csv'\n{SEATS}")
        (desk / "games/labels.csv").write_text("game,participant,deceiver\ng1,P1,1\n")
    commands = [args for args in shown(page) if args[0] != "models"]
    assert commands
    for args in commands:
        on_loopback = ("--host", "127.0.0.1", "--phone-port", 0) * ("--phones" in args)
        done = cli(*args, *EXTRA.get(args[0], ()), *on_loopback, cwd=desk)
        assert done.stdout or done.stderr


def test_the_manuals_analysis_in_python_runs(desk):
    (desk / "meeting.toml").write_text(f"looks = 'short.csv'\n{SEATS}")
    code = [sys.executable, "-c", blocks("docs/api.md", "python")[0]]
    assert "P6" in subprocess.check_output(code, cwd=desk, text=True)
    assert (desk / "report.html").read_bytes().startswith(b"<!doctype html>")


def test_the_manual_is_short():
    words = {page: len(page.read_text(encoding="utf-8").split()) for page in PAGES}
    assert words[ROOT / "README.md"] <= 700
    assert sum(n for page, n in words.items() if page.parent.name != "models") <= 16_000
