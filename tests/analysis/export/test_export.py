import csv
import re

import duckdb
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from analyzer import analyze
from analyzer.analysis.export.meeting import FILES, chosen_formats, export
from analyzer.analysis.tables import TABLES
from analyzer.evidence.load import load_model
from analyzer.privacy.pseudonyms import Key, pseudonymised
from analyzer.sources.opening import open_source
from bridge.errors import UserError
from bridge.messages import Event, Face, Seat, Voice
from tests.support import cli
from tests.support.games import names, roster_of
from tests.support.recordings import (
    AWKWARD,
    eventful_recording,
    marks_only,
    random_recording,
    write_recording,
)

EVERY_FORMAT = set(FILES) - {"video"}


def assert_same(ours, theirs):
    for table in ("rounds", "round_pairs"):
        left, right = (getattr(result, table) for result in (ours, theirs))
        pd.testing.assert_frame_equal(left, right, atol=2e-5)


@pytest.mark.parametrize("name", ["meeting.toml", "recording.jsonl"])
def test_an_export_reads_back_with_its_names_games_and_roles(exported, name):
    original, folder = exported
    assert_same(original, analyze(folder / name))


def test_a_real_meeting_reads_back_from_snap_and_rttm(data, tmp_path):
    looks, turns = data / "ami" / "IS1008b.csv.gz", data / "ami" / "IS1008b.rttm"
    cli(
        "export",
        looks,
        "--turns",
        turns,
        "--seconds",
        300,
        "--format",
        "snap,RTTM",
        "--out",
        tmp_path,
    )
    back = analyze(tmp_path / "meeting.toml")
    original = analyze(looks, turns=turns, seconds=300)
    assert np.isnan(original.timeline.looks).any()
    np.testing.assert_allclose(back.timeline.looks, original.timeline.looks, atol=1e-5)
    np.testing.assert_array_equal(back.timeline.speaking, original.timeline.speaking)
    assert_same(original, back)


def test_no_cell_is_a_formula_and_names_survive(exported):
    _, folder = exported
    for path in folder.glob("*.csv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for row in csv.reader(file) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))], path.name
    shown = pd.read_csv(folder / "people.csv")["name"].tolist()
    assert shown[:5] == ["<b>x</b>", "'=1+1", "Zoë 李", AWKWARD[3].name, "'@host"]


def cells(table):
    return table.astype(object).where(table.notna(), None).to_dict("list")


def test_parquet_holds_the_tables_and_the_codebook_every_column(exported):
    original, folder = exported
    book = pd.read_csv(folder / "codebook.csv")
    for name in TABLES:
        table = duckdb.read_parquet(str(folder / f"{name}.parquet")).df()
        assert cells(table) == cells(getattr(original, name))
        assert book.query("table == @name")["column"].tolist() == list(table.columns)
        assert pd.read_csv(folder / f"{name}.csv").shape == table.shape


@pytest.mark.parametrize(("suffix", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_graphs_open_in_networkx(exported, suffix, read):
    original, folder = exported
    graph, expected = read(folder / f"game-1.{suffix}"), original.graph(game="=first")
    assert nx.get_edge_attributes(graph, "weight") == nx.get_edge_attributes(expected, "weight")
    assert graph.nodes["zoe"]["label"] == "Zoë 李"
    assert graph.nodes["=1+1"]["deceiver"] is True


def test_a_game_of_marks_alone_exports_its_proposals_and_reads_back(tmp_path):
    original, out = analyze(marks_only(tmp_path)), tmp_path / "out"
    export(original.source, load_model(), out, chosen_formats([]))
    proposals = pd.read_csv(out / "proposals.csv")
    assert proposals["team"].tolist() == ["P1; P4", "P1; P2; P3", "P2; P3; P5", "P3; P4"]
    assert proposals["fails"].fillna(-1).tolist() == [1, -1, 0, 1]
    back = analyze(out / "meeting.toml")
    pd.testing.assert_frame_equal(back.table("proposals"), original.table("proposals"))
    pd.testing.assert_series_equal(back.people["suspicion"], original.people["suspicion"])


@pytest.mark.parametrize("options", [[], ["--pseudonymise"]])
def test_labels_give_the_roles(exported, tmp_path, options):
    (labels := tmp_path / "roles.csv").write_text(
        "game,participant,role\nnight/2,Zoë 李,spy\nnight/2,P4,loyal", "utf-8"
    )
    options = [*options, "--labels", labels, "--deceiving", "spy", "--format", "csv"]
    cli("export", exported[0].source.files[0], "--out", tmp_path / "out", *options)
    roles = pd.read_csv(tmp_path / "out" / "people.csv")["deceiver"].fillna("").tolist()
    assert roles == [False, True, False, False, "", "", "", True, False, ""]


def test_force_leaves_no_graph_of_another_meeting(exported, tmp_path):
    export(exported[0].source, load_model(), out := tmp_path / "out", ["graphml", "rttm"])
    (out / "game-3.graphml").write_text("mine")
    other = open_source([random_recording(tmp_path / "a.jsonl", names(3), 5)])
    export(other, load_model(), out, ["graphml"], force=True)
    assert sorted(file.name for file in out.glob("[!.]*")) == ["game-1.graphml", "game-3.graphml"]


@pytest.mark.parametrize(
    ("seats", "without"),
    [(names(1), ()), (names(3), ("looks_at", "speaking")), ([Seat(id="a\x01b"), "c"], ())],
)
def test_thin_meetings_export(tmp_path, seats, without):
    path = random_recording(tmp_path / "a.jsonl", seats, 5, without=without)
    written = export(open_source([path]), load_model(), tmp_path / "out", EVERY_FORMAT)
    assert ("turns.rttm" in written) == (not without)
    assert len(nx.read_graphml(tmp_path / "out" / "game-1.graphml")) == len(seats)


def test_nothing_is_overwritten_unasked_and_an_input_never(tmp_path):
    source = open_source([random_recording(tmp_path / "a.jsonl", names(3), 5)])
    (tmp_path / "marks.csv").write_text("mine")
    with pytest.raises(UserError, match=r"marks\.csv: already exists"):
        export(source, load_model(), tmp_path, ["snap"])
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.jsonl", "marks.csv"]
    export(source, load_model(), tmp_path, ["snap"], force=True)
    again = open_source([tmp_path / "meeting.toml"])
    with pytest.raises(UserError, match="one of the inputs"):
        export(again, load_model(), tmp_path, ["snap"], force=True)


def test_a_mistyped_format_gets_a_suggestion():
    with pytest.raises(UserError, match='did you mean "parquet"'):
        chosen_formats(["csv, parqet"])


def test_a_pseudonymised_export_has_the_same_figures_and_no_names(exported, tmp_path):
    original, _ = exported
    source = pseudonymised(original.source, Key())
    export(source, load_model(), tmp_path, EVERY_FORMAT)
    for path in tmp_path.iterdir():
        packed = path.suffix == ".parquet"
        text = duckdb.read_parquet(str(path)).df().to_csv() if packed else path.read_text("utf-8")
        for word in ("x</b>", "x&lt;", "1+1", "zoe", "Zoë", "李", "P4", "@host", "=first", "night"):
            assert word not in text, path.name
    renamed = analyze(tmp_path / "recording.jsonl")
    for table in ("people", "pairs"):
        left, right = (getattr(r, table).select_dtypes("number") for r in (original, renamed))
        pd.testing.assert_frame_equal(left, right)


def test_pseudonyms_cover_play_undo_consent_and_changes_of_seats(tmp_path):
    original = analyze(eventful_recording(tmp_path / "a.jsonl"))
    export(
        pseudonymised(original.source, Key()), load_model(), tmp_path / "out", ["recording", "csv"]
    )
    for path in (tmp_path / "out").glob("[!.]*"):
        assert not re.findall("zed7|Zoë|Ann|Bob|I agree", path.read_text(encoding="utf-8")), path
    renamed = analyze(tmp_path / "out" / "recording.jsonl")
    for table in ("people", "pairs", "proposals"):
        left, right = (r.table(table).select_dtypes("number") for r in (original, renamed))
        pd.testing.assert_frame_equal(left, right)
    assert renamed.people["deceiver"].tolist() == original.people["deceiver"].tolist()


def test_pseudonymising_drops_the_date_and_identifying_channels(tmp_path):
    face = Face(t_s=[0.5], yaw_deg=[1], pitch_deg=[2], appearance=[0.125])
    voice = Voice(probability=[1] * 10, level_db=[-20] * 10, mfcc=[[0.125]])
    roster = roster_of(["A"], session="2031-05-06", start_time=1234567.0)
    event = Event(participant="A", second=0, session=roster.session, face=face, voice=voice)
    source = open_source([write_recording(tmp_path / "a.jsonl", roster, [[event]])])
    export(pseudonymised(source, Key()), load_model(), tmp_path / "out", ["recording"])
    text = (tmp_path / "out" / "recording.jsonl").read_text()
    assert "yaw_deg" in text
    assert not [word for word in ("0.125", "2031", "1234567") if word in text]


def test_a_key_follows_a_name_from_seat_to_seat(tmp_path):
    def codes(seats, key):
        source = open_source([random_recording(tmp_path / "a.jsonl", seats, 1)])
        ids = pseudonymised(source, key).roster.ids
        key.save()
        return ids

    path = tmp_path / "key.csv"
    first = codes([Seat(id="P1", name="=Zoë"), Seat(id="P2", name="B")], Key(path))
    seats = [Seat(id="P1", name="C"), Seat(id="P2", name="=Zoë")]
    second = codes(seats, Key(path))
    assert set(first) & set(second) == {first[0]} == {second[1]}
    assert not set(codes(seats, Key())) & set(second)
