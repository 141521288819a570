"""The commands that the manual shows are real, and its links lead somewhere."""

import re
import shlex
import shutil

import pytest
import typer

from analyzer.cli.app import app
from analyzer.simulation.game import simulate
from tests.support import ROOT, cli
from tests.support.datasets import roles_mark, write_recording

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("models/*.md"))]
GROUP = typer.main.get_command(app)
NAMES = GROUP.list_commands(None)
SHORTENED = ("--seconds", 2)
EXTRA = {
    **dict.fromkeys(("analyze", "report", "export"), SHORTENED),
    **dict.fromkeys(("replay", "demo", "run"), (*SHORTENED, "--port", 0, "--broker-port", 0)),
    **dict.fromkeys(("study", "train", "evaluate", "findings"), ("--jobs", 1)),
}


def commands_in(text):
    lines = re.findall(r"^\s*meeting-analyzer (.*)", text, re.MULTILINE)
    return [shlex.split(line.partition(" | ")[0], comments=True) for line in lines]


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
    (tmp_path / "turns.rttm").write_text("SPEAKER game 1 0.5 1.0 <NA> <NA> P1 <NA> <NA>\n")
    for seed in range(4):
        game = simulate(seed, seconds=70)
        write_recording(tmp_path / f"games/{seed}.jsonl", game, [roles_mark(game)])
    return tmp_path


# Live devices, several machines, a study and withdrawal have tests of their own.
@pytest.mark.parametrize("page", ["README.md", "docs/commands.md", "docs/methods/suspicion.md"])
def test_a_pages_commands_run(page, desk):
    ran = [
        cli(*args, *EXTRA.get(args[0], ()), cwd=desk)
        for args in shown(page)
        if args[0] not in ("init", "models")
    ]
    assert len(ran) >= 3
    assert all(done.stdout for done in ran)
