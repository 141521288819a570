"""From simulated recordings to a model, and from the model to live frames."""

from dataclasses import replace

import msgspec
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from analyzer.analysis.dataset.folder import open_dataset
from analyzer.analysis.dataset.games import load_games
from analyzer.engine.core import Close, Engine
from analyzer.evidence.liarornot import model as liarornot
from analyzer.evidence.liarornot.fitting.method import NAME, LiarOrNot
from analyzer.evidence.liarornot.model import LiarOrNotModel
from analyzer.evidence.method import Sample
from analyzer.evidence.model_file import ModelFile
from bridge.errors import UserError
from bridge.messages import ModelSummary
from tests.support.liars import acted_game, roster_of, write_games

TELLS = ("smile", "appearance", "mfcc")
METHOD = LiarOrNot(frozenset({"mfcc", "appearance"}))
SPANS = np.array([[0, 4], [0, 60], [13, 75], [0, 75]])
TRAINED, HELD = 10, 4
SUMMARY = ModelSummary(name=NAME, calibrated=True)
CHANNELS = ["action units", "expressions", "eyes and head", "MFCCs", "appearance", "DeceptionRank"]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("liars")
    write_games(folder / "games", range(TRAINED + HELD), TELLS, sampling="paper")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MEETING_ANALYZER_CACHE", str(folder / "cache"))
        games = load_games(open_dataset(folder / "games"), channels=METHOD.channels, jobs=1)
    return [Sample(g, SPANS, METHOD.measure(g, SPANS), g.deceiver, i) for i, g in enumerate(games)]


@pytest.fixture(scope="module")
def fitted(samples):
    return METHOD.fit(samples[:TRAINED])


@pytest.fixture(scope="module")
def every_channel(fitted):
    """The fitted ensemble, but with all six channels and all five classifiers in use."""
    whole = replace(fitted)
    experts = [one.expert(k) for one, k in zip(fitted.channels, (4, 8, 2, 6, 5, 9), strict=True)]
    whole.model = msgspec.structs.replace(fitted.model, experts=experts, weights=np.full(6, 1 / 6))
    return whole


def loaded(parameters):
    raw = msgspec.Raw(msgspec.json.encode(parameters))
    file = ModelFile(format=1, software="", method=NAME, summary=SUMMARY, games=1, parameters=raw)
    return liarornot.load(file)


def live(model, roster, batches):
    engine = Engine(roster, model)
    for index, batch in enumerate(batches):
        for event in batch:
            engine.feed(msgspec.structs.replace(event, second=index))
        frame = engine.feed(Close(index))
    return list(frame.participants.values())


def test_planted_tells_are_found_in_their_own_channels(samples, fitted):
    held = samples[TRAINED:]
    roles = np.concatenate([sample.deceiver for sample in held])
    auroc = {}
    for name, tables in fitted.predict(held).items():
        scores = np.concatenate([table[-1] for table in tables])
        known = np.isfinite(scores)
        auroc[name.removeprefix(f"{NAME}: ")] = roc_auc_score(roles[known], scores[known])
    assert {f"{c}, {form}" for c in CHANNELS for form in ("plain", "LiarRank")} < auroc.keys()
    assert min(auroc[name] for name in (NAME, *(f"without {c}" for c in CHANNELS))) > 0.9
    assert min(auroc["expressions, plain"], auroc["expressions, LiarRank"]) > 0.9
    assert max(auroc["eyes and head, plain"], auroc["DeceptionRank, plain"]) < 0.8


def test_live_scores_equal_the_evaluated_ones(samples, every_channel):
    evaluated = every_channel.predict([samples[TRAINED]])[NAME][0]
    model = loaded(every_channel.parameters())
    roster, batches, _ = acted_game(TRAINED, TELLS)
    for (start, stop), expected in zip(SPANS, evaluated, strict=True):
        found = [score.suspicion for score in live(model, roster, batches[start:stop])]
        np.testing.assert_allclose(found, expected, atol=1e-4)
    assert np.ptp(evaluated[-1]) > 0.2


@pytest.mark.parametrize("deceivers", [None, 2])
def test_a_score_comes_with_its_interval_reasons_and_reference_ranks(every_channel, deceivers):
    roster, batches, deceiver = acted_game(TRAINED, TELLS, deceivers=deceivers)
    scores = live(loaded(every_channel.parameters()), roster, batches)
    for score in scores:
        assert score.interval[0] < score.suspicion < score.interval[1]
        moved = sum(reason.effect for reason in score.reasons)
        assert moved == pytest.approx(score.suspicion - 0.4, abs=1e-3)
        assert set(CHANNELS) - {"MFCCs"} <= score.reference_rank.keys()
        assert all(1 <= rank <= 6 for rank in score.reference_rank.values())
    top = scores[deceiver.argmax()].reasons[0]
    assert top.feature not in ("eyes and head", "DeceptionRank") and top.effect > 0


def test_the_bank_holds_the_training_games_alone(samples, fitted):
    units = fitted.channels[0]
    games = [sample.measured.values(units.view.features, -1) for sample in samples[:TRAINED]]
    np.testing.assert_array_equal(units.bank, np.sort(games, axis=1))


def test_a_call_with_no_sound_is_scored_from_the_rest(every_channel):
    roster, batches, deceiver = acted_game(TRAINED, TELLS, gaze=False, lacks=["mfcc"])
    for batch in batches:
        batch[0].face = batch[0].voice = None
    unseen, *scores = live(loaded(every_channel.parameters()), roster, batches)
    assert unseen.suspicion is None and "action units" in unseen.unscored
    assert roc_auc_score(deceiver[1:], [score.suspicion for score in scores]) == 1


def only(ensemble, channel):
    experts = [expert for expert in ensemble.model.experts if expert.channel == channel]
    parameters = msgspec.structs.replace(ensemble.model, experts=experts, weights=np.ones(1))
    return LiarOrNotModel(parameters, SUMMARY)


@pytest.mark.parametrize(
    ("channel", "meeting", "named", "asked"),
    [
        ("MFCCs", {"lacks": ["mfcc"]}, "MFCCs", {"mfcc"}),
        ("appearance", {"lacks": ["appearance"]}, "appearance", {"appearance"}),
        ("expressions", {"lacks": ["face"]}, "faces", set()),
        ("DeceptionRank", {"layout": "call"}, "gaze", set()),
    ],
)
def test_a_model_asks_for_what_it_uses_and_refuses_by_name(
    every_channel, channel, meeting, named, asked
):
    model = only(every_channel, channel)
    assert model.channels == asked
    with pytest.raises(UserError, match=f"the model needs {named}"):
        model.start(roster_of(5, **meeting))


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: file["weights"].pop(),
        lambda file: file["experts"][0]["classifier"]["roots"].append(10**6),
        lambda file: file["experts"][0]["features"]["bins"].append(["frown", "clips", 0, 1]),
        lambda file: file["experts"][1]["bank"][0].pop(),
        lambda file: file["experts"][3]["features"]["columns"].pop(),
        lambda file: file["experts"][4]["classifier"].update(weights="rm -rf"),
        lambda file: file["calibration"].update(base_rate=1),
    ],
)
def test_a_damaged_model_is_refused_on_loading(every_channel, damage):
    parameters = msgspec.json.decode(msgspec.json.encode(every_channel.parameters()))
    damage(parameters)
    with pytest.raises(msgspec.DecodeError):
        loaded(parameters)


def test_too_few_games_are_refused(samples):
    with pytest.raises(UserError, match="label more games"):
        METHOD.fit(samples[:1])
