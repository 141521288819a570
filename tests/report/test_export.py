import csv

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pympi import Eaf

from analyzer import analyze
from analyzer.replay.sources import open_source
from analyzer.report.analysis import TABLES
from analyzer.report.export import FILES, chosen_formats, export
from analyzer.report.pseudonyms import Key, pseudonymised
from analyzer.scoring.load import load_model
from bridge.errors import UserError
from bridge.messages import Event, Face, Seat, Voice
from tests.support import cli
from tests.support.games import names, roster_of
from tests.support.recordings import AWKWARD, TWO_GAMES, random_recording, write_recording


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    path = random_recording(folder / "night.jsonl", AWKWARD, marks=TWO_GAMES)
    export(open_source([path]), load_model(), folder / "out", FILES)
    return analyze(path), folder / "out"


def assert_same(ours, theirs, drop):
    for table in ("rounds", "round_pairs"):
        left, right = (
            getattr(r, table).drop(columns=drop, errors="ignore") for r in (ours, theirs)
        )
        pd.testing.assert_frame_equal(left, right, atol=2e-3, check_dtype=False)


@pytest.mark.parametrize("name", ["meeting.toml", "recording.jsonl"])
def test_an_export_reads_back_with_its_names_games_and_roles(exported, name):
    original, folder = exported
    rounded = name == "meeting.toml"  # a third has six decimals there, which can break a tied rank
    assert_same(original, analyze(folder / name), ["liar_rank_watched"] if rounded else [])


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
    back = analyze(tmp_path / "network.csv", turns=tmp_path / "turns.rttm")
    original = analyze(looks, turns=turns, seconds=300)
    assert np.isnan(original.history.looks).any()
    np.testing.assert_allclose(back.history.looks, original.history.looks, atol=1e-5)
    np.testing.assert_array_equal(back.history.speaking, original.history.speaking)
    assert_same(original, back, drop=["meeting"])


def test_no_cell_is_a_formula_and_names_survive(exported):
    _, folder = exported
    for path in folder.glob("*.csv"):
        with path.open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for row in csv.reader(file) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))], path.name
    shown = pd.read_csv(folder / "people.csv")["name"].tolist()
    assert shown[:5] == ["<b>x</b>", "'=1+1", "Zoë 李", AWKWARD[3].name, "'@host"]


def test_parquet_holds_the_tables_and_the_codebook_every_column(exported):
    original, folder = exported
    book = pd.read_csv(folder / "codebook.csv")
    for name in TABLES:
        table = pd.read_parquet(folder / f"{name}.parquet")
        pd.testing.assert_frame_equal(table, getattr(original, name), check_dtype=False)
        assert book.query("table == @name")["column"].tolist() == list(table.columns)
        assert pd.read_csv(folder / f"{name}.csv").shape == table.shape


@pytest.mark.parametrize(("suffix", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_graphs_open_in_networkx(exported, suffix, read):
    original, folder = exported
    graph, expected = read(folder / f"game-1.{suffix}"), original.graph(game="=first")
    assert nx.get_edge_attributes(graph, "weight") == nx.get_edge_attributes(expected, "weight")
    assert graph.nodes["zoe"]["label"] == "Zoë 李"
    assert graph.nodes["=1+1"]["deceiver"] is True


def test_elan_has_tiers_of_games_looks_and_speech(exported):
    original, folder = exported
    eaf = Eaf(folder / "tiers.eaf")
    assert eaf.get_annotation_data_for_tier("game") == [
        (5_000, 20_000, "=first"),
        (25_000, 50_000, "=first"),
        (60_000, 90_000, "2"),
    ]
    spoken_ms = sum(end - start for start, end, _ in eaf.get_annotation_data_for_tier("zoe speech"))
    assert spoken_ms == pytest.approx(1000 * original.history.speaking[:, 2].sum())


@pytest.mark.parametrize(
    ("seats", "without"),
    [(names(1), ()), (names(3), ("looks_at", "speaking")), ([Seat(id="a\x01b"), "c"], ())],
)
def test_thin_meetings_export(tmp_path, seats, without):
    path = random_recording(tmp_path / "a.jsonl", seats, 5, without=without)
    written = export(open_source([path]), load_model(), tmp_path / "out", FILES)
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
    source = pseudonymised(original.history.source, Key())
    export(source, load_model(), tmp_path, set(FILES) - {"parquet"})
    for path in tmp_path.iterdir():
        text = path.read_text(encoding="utf-8")
        for word in ("x</b>", "x&lt;", "1+1", "zoe", "Zoë", "李", "P4", "@host", "=first", "night"):
            assert word not in text, path.name
    renamed = analyze(tmp_path / "recording.jsonl")
    for table in ("people", "pairs"):
        left, right = (getattr(r, table).select_dtypes("number") for r in (original, renamed))
        pd.testing.assert_frame_equal(left, right)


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
