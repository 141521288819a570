"""The paper's figures beside ours, with everything that was tried counted in the p-value.

python -m benchmarks.accuracy.suspicion DATASET
"""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from analyzer.analysis.dataset.folder import open_dataset
from analyzer.analysis.dataset.games import LabelledGame
from analyzer.analysis.evaluation import training
from analyzer.analysis.evaluation.protocol import Evaluation, Experiment
from analyzer.analysis.evaluation.results import Result
from analyzer.cli.evaluation import print_comparison
from analyzer.common.arrays import Floats
from analyzer.engine.graph.measures import NETWORKS
from analyzer.evidence.gaze import paper
from analyzer.evidence.gaze.cues import table_ranks
from analyzer.evidence.gaze.fitting import GazeMethod, Tables
from benchmarks.accuracy import suspicion_candidates as candidates

TGCN = {"look_at": "0.550", "speak_to": "0.538", "listen_to": "0.541"}  # the paper's Table 2
SIGNS = {"more": 1, "less": -1}


def search(games: Sequence[LabelledGame]) -> Evaluation:
    experiment = Experiment(games, windows_s=[60])
    training.add_method(experiment, GazeMethod())
    training.add_paper(experiment)
    for network in NETWORKS:
        states = experiment.measure(partial(candidates.temporal_graph, network), network)
        fit = partial(paper.Discriminant.fit, f"temporal graph {network}")
        experiment.cross_validate(fit, states, quick=True)

    people = [candidates.person_cues(game) for game in experiment.games]
    pairs = [candidates.pair_cues(game) for game in experiment.games]
    counts = [int(np.nansum(game.deceiver)) for game in experiment.games]
    for word, sign in SIGNS.items():
        for name in people[0]:
            ranks = [table_ranks(sign * cues[name][None])[0] for cues in people]
            experiment.add_whole(f"person: {name}, {word}", ranks)
        for name in pairs[0]:
            chances = map(
                candidates.set_posterior, (sign * cues[name] for cues in pairs), counts, strict=True
            )
            experiment.add_whole(f"set: {name}, {word}", list(chances))
    tables = list(map(every_cue, people, pairs, map(len, experiment.spans), strict=True))
    experiment.cross_validate(GazeMethod("gaze, from all 17 cues").fit, tables, quick=True)
    return experiment.evaluation()


def every_cue(people: dict[str, Floats], pairs: dict[str, Floats], spans: int) -> Tables:
    """Return all candidates as the gaze model's inputs, for the whole game alone."""
    least = [np.where(np.eye(len(x)), np.inf, x).min(axis=1) for x in pairs.values()]
    x = table_ranks(np.array([*people.values(), *least])).T
    moment = np.full((spans, len(x)), -1)
    moment[-1] = 0
    return Tables(x[None], np.ones((1, len(x)), bool), moment)


if __name__ == "__main__":
    results = search(training.labelled_games(open_dataset(Path(sys.argv[1])))).results
    best: dict[tuple[str, int | None], Result] = {}
    for result in results:
        cue = (result.method.removesuffix(", more").removesuffix(", less"), result.window_s)
        best[cue] = max(best.get(cue, result), result, key=lambda one: one.auroc)
    published = {f"temporal graph {network}": auroc for network, auroc in TGCN.items()}
    print_comparison(list(best.values()), paper.PUBLISHED | published)
    print(f"p counts {len(results)} tests. Of a cue's two directions, the better is shown.")
