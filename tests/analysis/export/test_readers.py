"""Our exports, opened by readers that had no part in writing them."""

import csv
import subprocess

import igraph
import networkit
import openpyxl
import pytest
import rustling
from pyannote.database.util import load_rttm

from tests.support import program
from tests.support.recordings import AWKWARD


def weights(analysis):
    pairs = analysis.pairs.query("game == '=first'")
    return {(row.participant, row.target): row.look_at for row in pairs.itertuples()}


def test_igraph_reads_the_graphml(exported):
    original, folder = exported
    graph = igraph.Graph.Read_GraphML(str(folder / "game-1.graphml"))
    ids = graph.vs["id"]
    assert {(ids[e.source], ids[e.target]): e["weight"] for e in graph.es} == weights(original)
    assert graph.vs["label"] == [seat.name or seat.id for seat in AWKWARD]
    assert graph.vs.find(id="=1+1")["deceiver"] is True


def test_networkit_reads_the_gexf(exported):
    original, folder = exported
    graph, _ = networkit.graphio.GEXFReader().read(str(folder / "game-1.gexf"))
    ids = original.roster.ids
    assert graph.isDirected()
    assert {(ids[a], ids[b]): w for a, b, w in graph.iterEdgesWeights()} == weights(original)


def test_rustling_reads_the_elan_tiers(exported):
    original, folder = exported
    (tiers,) = rustling.read_elan(folder / "tiers.eaf").tiers()
    games = [(note.start_time, note.end_time, note.value) for note in tiers["game"].annotations]
    assert games == [(5_000, 20_000, "=first"), (25_000, 50_000, "=first"), (60_000, 90_000, "2")]
    spoken_ms = sum(note.end_time - note.start_time for note in tiers["zoe speech"].annotations)
    assert spoken_ms == pytest.approx(1000 * original.timeline.speaking[:, 2].sum())
    assert tiers["<b>x</b> looks"].participant == "<b>x</b>"


def test_pyannote_reads_the_rttm(exported):
    original, folder = exported
    turns = load_rttm(folder / "turns.rttm")[original.roster.meeting]
    spoken_s = [turns.label_duration(id_) for id_ in original.roster.ids]
    assert spoken_s == pytest.approx(original.timeline.speaking.sum(axis=0))


def test_libreoffice_runs_no_cell_and_reads_each_name_and_number(exported, tmp_path):
    original, folder = exported
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program("soffice"), profile, "--headless", "--convert-to", "xlsx"]
    command.append("--infilter=CSV:44,34,76")  # commas, quotes and UTF-8, as its dialog offers
    subprocess.run([*command, "--outdir", tmp_path, folder / "people.csv"], check=True)
    titles, *rows = openpyxl.load_workbook(tmp_path / "people.xlsx").active.iter_rows()
    columns = {title.value: [row[i].value for row in rows] for i, title in enumerate(titles)}
    assert [cell.value for row in rows for cell in row if cell.data_type == "f"] == []
    with (folder / "people.csv").open(encoding="utf-8-sig", newline="") as file:
        assert columns["name"] == [row["name"] for row in csv.DictReader(file)]
    assert columns["talk_s"] == pytest.approx(original.people["talk_s"].tolist())
