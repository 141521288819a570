"""LiarOrNot on the courtroom clips, split by case, with its controls; and acted expressions.

python -m benchmarks.accuracy.liarornot [openface] [video] [expressions]
"""

import sys
import tempfile
from dataclasses import replace
from itertools import chain
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from analyzer.analysis.dataset.folder import open_dataset
from analyzer.analysis.evaluation import splits
from analyzer.analysis.evaluation.protocol import FOLDS, Experiment
from analyzer.analysis.evaluation.training import labelled_games
from analyzer.engine.liarrank.signals import EXPRESSIONS, SIGNALS, UNITS, frame_signals
from analyzer.evidence.liarornot.fitting.method import NAME, LiarOrNot
from bridge.messages import Event
from tests.support import DATA
from tests.support.faces import FPS, frames, watch

TRIAL = DATA / "trial"
FUSED = f"{NAME}: fused, uncalibrated"
SHUFFLES = 10
NEUTRAL_S = 20


def clips_in(folder):
    """Return each clip's role and case, and the frame rate and length of the original."""
    clips = pd.read_csv(TRIAL / "clips.csv", index_col="clip")
    clips = clips.loc[sorted(file.name.split(".")[0] for file in folder.iterdir())]
    for clip in clips.index:
        time_s = pd.read_csv(TRIAL / f"openface/{clip}.csv.gz", skipinitialspace=True).timestamp
        clips.loc[clip, ["fps", "length_s"]] = round((len(time_s) - 1) / time_s.max()), time_s.max()
    return clips


def games_in(folder, clips, channels):
    labels = clips.rename(columns={"case": "person"})[["deceptive", "person"]]
    with tempfile.TemporaryDirectory() as scratch:
        labels.to_csv(path := Path(scratch, "labels.csv"), index_label="game")
        return labelled_games(open_dataset(folder, labels=path), channels)


def judged(method, games, measured):
    """Return the table of `evaluate`, and each clip's fused score less its fold's base rate."""
    fused = {}

    def fit(samples):
        fitted = method.fit(samples)

        def predict(tested):
            results = fitted.predict(tested)
            for sample, score in zip(tested, results[FUSED], strict=True):
                fused[sample.game.name] = score.item() - fitted.calibration.base_rate
            return results

        return SimpleNamespace(predict=predict)

    experiment = Experiment(games, windows_s=())
    experiment.cross_validate(fit, measured)
    return {result.method: result for result in experiment.evaluation().results}, pd.Series(fused)


def with_interval(result):
    return f"{result.auroc:.2f} ({result.ci95[0]:.2f} to {result.ci95[1]:.2f})"


def print_table(results):
    print("| Result | Clips | AUROC | p | F1 | Precision | Recall | FNR | FPR |")
    for name, r in results.items():
        rates = " | ".join(f"{x or 0:.2f}" for x in (r.f1, r.precision, r.recall, r.fnr, r.fpr))
        name = name.removeprefix(f"{NAME}: ")
        print(f"| {name} | {r.rows} | {with_interval(r)} | {r.p_value:.2f} | {rates} |")
    print(f"Brier {results[NAME].brier:.4f}, base rate {results[NAME].brier_base_rate:.4f}")


def print_confounds(games, clips, fused):
    experiment = Experiment(games, windows_s=())
    for column in ("fps", "length_s"):
        experiment.add(column, [np.array([[clips[column][game.name]]]) for game in games])
    for result in experiment.evaluation().results:
        rho = fused.corr(clips[result.method], "spearman")
        print(f"{result.method} alone: {with_interval(result)}; rho with the fused score {rho:.2f}")
    alike = fused[clips.fps == 30].dropna()
    auroc = roc_auc_score(clips.deceptive[alike.index], alike)
    print(f"fused, on the {len(alike)} clips at 30 frames a second: {auroc:.2f}")


def print_plain_baseline(games):
    """A model that shares no code with LiarOrNot's fitting, on the same folds."""
    rows = []
    for game in games:
        values = np.concatenate([frame_signals(second.events)[1] for second in game.seconds()])
        rows.append(pd.DataFrame(values[:, : len(UNITS)]).agg(["mean", "std"]).stack())
    x, roles = pd.DataFrame(rows).fillna(0), np.hstack([game.deceiver for game in games])
    folds = splits.folds(games, splits.groups(games), FOLDS)
    cv = [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(FOLDS)]
    model = make_pipeline(
        StandardScaler(), LogisticRegression(alpha=1 / 0.03, class_weight="balanced")
    )
    scores = cross_val_predict(model, x.to_numpy(), roles, cv=cv, method="decision_function")
    print(
        f"logistic regression on the units' means and spreads: {roc_auc_score(roles, scores):.2f}"
    )


def trial(source, channels):
    clips, method = clips_in(TRIAL / source), LiarOrNot(frozenset(channels))
    games = games_in(TRIAL / source, clips, channels)
    measured = [method.measure(game, splits.spans(len(game.index), ())) for game in games]
    print(f"\n{source}: {len(games)} clips of {clips.case.nunique()} cases")
    results, fused = judged(method, games, measured)
    print_table(results)
    print_confounds(games, clips, fused)
    print_plain_baseline(games)
    leaky, _ = judged(method, [replace(game, labels={}) for game in games], measured)
    print(f"fused, split by clip, so with people on both sides: {with_interval(leaky[FUSED])}")
    dealt = splits.labellings(games, splits.groups(games), SHUFFLES, np.random.default_rng(1))
    aurocs = []
    for k in range(1, SHUFFLES + 1):
        shuffled = [replace(g, deceiver=roles[k]) for g, roles in zip(games, dealt, strict=True)]
        aurocs.append(judged(method, shuffled, measured)[0][FUSED].auroc)
    low, mean, high = min(aurocs), np.mean(aurocs), max(aurocs)
    print(f"fused, {SHUFFLES} refits on shuffled labels: {mean:.2f}, from {low:.2f} to {high:.2f}")


def expressions():
    """Each acted clip follows its actor's neutral one, from which the tracker learns the face."""
    means = {}
    for video in sorted((DATA / "expressions").glob("*.mp4")):
        actor, acted = video.stem.split("_")
        neutral = (list(frames(video.with_stem(f"{actor}_neutral"))) * NEUTRAL_S)[: NEUTRAL_S * FPS]
        (faces,) = watch(chain(neutral, frames(video)))
        events = [Event(participant=actor, second=0, face=face) for face in faces[NEUTRAL_S:]]
        means[actor, acted] = pd.DataFrame(frame_signals(events)[1], columns=SIGNALS).mean()
    ranks = pd.DataFrame(means).T[list(EXPRESSIONS)].groupby(level=0).rank(ascending=False)
    print("\nPlace of the matching clip among each actor's eight; 1 is right")
    matches = {"smile": "happy", "calm": "neutral"}
    for name in ("smile", "happy", "sad", "angry", "disgusted", "surprised", "calm"):
        print(name, ranks[name].xs(matches.get(name, name), level=1).tolist())


PARTS = {
    "openface": lambda: trial("openface", ()),
    "video": lambda: trial("video", ("mfcc", "appearance")),
    "expressions": expressions,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
