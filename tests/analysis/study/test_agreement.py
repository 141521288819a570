import json

import numpy as np
import pytest
from pympi import Eaf
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from analyzer import analyze
from analyzer.analysis.agreement.coding import read_coding
from analyzer.analysis.agreement.comparison import agreement, compare
from analyzer.analysis.export.formats import write_elan
from bridge.errors import UserError
from bridge.messages import Event, Seat
from tests.support import cli
from tests.support.games import roster_of
from tests.support.recordings import AWKWARD, COMPOSED_S, random_recording, write_recording
from tests.support.tables import checked


@pytest.fixture(scope="module")
def timeline(tmp_path_factory):
    """For 10 s A looks at B, and speaks for the first 4. Nothing is known of B."""
    batches = [
        [Event(participant="A", second=s, looks_at={"B": 1}, speaking=float(s < 4))]
        for s in range(10)
    ]
    roster = roster_of([Seat(id="A", name="Zoë 李"), "B"])
    path = tmp_path_factory.mktemp("agreement") / "a.jsonl"
    return analyze(write_recording(path, roster, batches)).timeline


def compared(timeline, path, text=None):
    if text is not None:
        path.write_text(text, encoding="utf-8")
    return compare(timeline, read_coding(path, timeline.roster))


def test_a_composed_tables_truth_gives_the_checkers_figures(
    composed_table, composed_scores, composed_recording, tmp_path
):
    seats, truth = json.loads((composed_table / "truth.json").read_text()), tmp_path / "truth.json"
    for seat in seats.values():
        del seat["looks_at"][COMPOSED_S:], seat["speaking"][COMPOSED_S:]
    truth.write_text(json.dumps(seats))
    rows = [
        f"{name},{second},{target or ''},{'' if spoke is None else int(spoke)}\n"
        for name, seat in seats.items()
        for second, (target, spoke) in enumerate(
            zip(seat["looks_at"], seat["speaking"], strict=True)
        )
    ]
    coding, figures = tmp_path / "coding.csv", tmp_path / "figures.json"
    coding.write_text("participant,second,looks_at,speaking\n" + "".join(rows))
    options = ("--coding", coding, "--warm-up", 5, "--one-pass", "--json", figures)
    done = cli("agreement", composed_recording, *options)
    theirs, ours = checked(truth, composed_scores, "--warm-up=5"), json.loads(figures.read_text())
    assert ours["looks"]["agreement"] == theirs["look_accuracy"] > 0
    assert ours["looks_at_people"] == theirs["look_accuracy_people"]
    assert ours["speaker_f1"] == theirs["speaker_f1"]
    assert f"Agreement {theirs['look_accuracy']:.3f}" in done.stdout


def test_kappa_and_the_confusion_table_are_scikit_learns():
    rng = np.random.default_rng(0)
    coded = rng.integers(-1, 3, (200, 2))
    ours = np.where(rng.random(coded.shape) < 0.6, coded, rng.integers(-1, 3, coded.shape))
    result = agreement(coded, ours, ["x", "y", "z"], ["A", "B"])
    pair = coded[coded >= 0], ours[coded >= 0]
    assert result.kappa == round(cohen_kappa_score(*pair), 3)
    table = [list(row.values()) for row in result.confusion.values()]
    assert table == confusion_matrix(*pair, labels=[0, 1, 2, -1])[:3].tolist()


def test_stretches_count_where_they_cover_most_of_a_second(timeline, tmp_path):
    text = (
        "Participant;Start;End;Target\nzoë 李;0;0:05,6;b\nA;5,6;8,4;Laptop\nA;8,4;10;?\nB;0;2;A\n"
    )
    looks = compared(timeline, tmp_path / "c.csv", text).looks
    assert (looks.seconds, looks.agreement, looks.measured_share) == (10, 0.6, 0.8)
    assert looks.confusion["screen"]["B"] == looks.confusion["A"]["(unknown)"] == 2
    assert looks.by_participant == {"A": 0.75, "B": 0}


def test_a_list_of_turns_means_silence_between_them(timeline, tmp_path):
    result = compared(timeline, tmp_path / "c.csv", "speaker,start,end\nA,1,3\nA,7,8\n")
    assert result.looks is None
    assert result.speech.confusion == {
        "silent": {"silent": 3, "speaking": 1, "(unknown)": 0},
        "speaking": {"silent": 1, "speaking": 2, "(unknown)": 0},
    }


def test_our_own_elan_export_agrees_in_full(tmp_path):
    timeline = analyze(random_recording(tmp_path / "a.jsonl", AWKWARD, 30)).timeline
    write_elan(timeline, tmp_path / "a.eaf")
    result = compared(timeline, tmp_path / "a.eaf")
    assert (result.looks.seconds, result.looks.kappa, result.speech.kappa) == (150, 1, 1)


def test_tiers_as_a_lab_names_them(timeline, tmp_path):
    eaf = Eaf()
    for tier, owner, text in (
        ("Gaze_A", None, "B"),
        ("Zoë 李", None, "no"),
        ("hands", "A", "wave"),
    ):
        eaf.add_tier(tier, part=owner)
        eaf.add_annotation(tier, 0, 4000, text)
    eaf.to_file(tmp_path / "a.eaf")
    result = compared(timeline, tmp_path / "a.eaf")
    assert (result.looks.agreement, result.speech.seconds, result.speaker_f1) == (1, 4, 1)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("c.csv", "participant,start,end,target\nC,0,1,A", 'line 2: no participant "C"'),
        ("c.csv", "participant,start,end,target\nA,0,1,door", 'no target "door"'),
        ("c.csv", "participant,start,end,target\nA,2,1,B", "ends before it starts"),
        ("c.csv", "participant,start,end,target\nA,2000,3000,B", "must be in seconds"),
        ("c.csv", "who,when\nA,1", "no header row"),
        ("c.eaf", "participant", "not an ELAN file"),
    ],
)
def test_a_bad_coding_is_explained(timeline, tmp_path, name, text, message):
    with pytest.raises(UserError, match=message):
        compared(timeline, tmp_path / name, text)
