"""How well play finds the deceivers in the latest online games, scored from marks sheets.

python -m benchmarks.accuracy.play GAMES.jsonl.gz [--rebuild]

--rebuild first fits models/play.npz on the earlier games, which needs the extra `fit`, and then
writes the figures that frames carry to models/play.json.
"""

import argparse
import csv
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
import numpy as np

from analyzer.analysis import offline
from analyzer.analysis.evaluation import metrics
from analyzer.engine import rules
from analyzer.evidence.load import load_model
from analyzer.evidence.play import model, worth
from analyzer.evidence.play.online import TESTING_FROM, LoggedGame, read_logged_games
from analyzer.sources.opening import open_source
from bridge.messages import Frame, ModelSummary

ENTRIES = {
    "everything": {},
    "no votes": {"votes": False},
    "teams that went": {"votes": False, "rejected": False},
}
STAGES = [*map(worth.after, range(rules.MISSIONS)), worth.END]
BINS = 10


class Figures(NamedTuple):
    auroc: float
    ci95: tuple[float, float]
    calibration_error: float
    exact: float  # how often the likeliest set is the true one


def rebuild(games: Sequence[LoggedGame]) -> None:
    from analyzer.evidence.play import fitting

    np.savez_compressed(model.WEIGHTS, **fitting.fit(games))


def write_meeting(folder: Path, games: dict[int, LoggedGame], entry: str) -> Path:
    """Write games that share a roster as one evening, a second for each mark."""
    roster, second = next(iter(games.values())).roster(), 0
    with (folder / "marks.csv").open("w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(("time", "mark", "participant", "team", "approve", "fails", "label"))
        for number, game in games.items():
            sheet.writerow((second, "start", "", "", "", "", number))
            for mark in game.marks(**ENTRIES[entry]):
                second += 1
                lists = ", ".join(mark.team), ", ".join(mark.approve)
                sheet.writerow((second, mark.kind, mark.participant, *lists, mark.fails))
            second += 1
    people = "".join(f'[[participants]]\nid = "{id_}"\n' for id_ in roster.ids)
    (path := folder / "meeting.toml").write_text(
        f'id = "online"\ngame = "{roster.game}"\nmarks = "marks.csv"\n{people}'
    )
    return path


def frames(games: Sequence[LoggedGame], entry: str) -> Iterator[Frame]:
    evenings = defaultdict(dict)
    for number, game in enumerate(games):
        evenings[len(game.people), game.roster().game][number] = game
    for evening in evenings.values():
        with TemporaryDirectory() as folder:
            source = open_source([write_meeting(Path(folder), evening, entry)])
            yield from (frame for _, frame in offline.frames(source, load_model()))


def frames_by_stage(games: Sequence[LoggedGame], entry: str) -> dict[str, dict[int, Frame]]:
    """Take each game's frame just before its first result, just after each one, and its last."""
    stages = {stage: {} for stage in STAGES}
    for frame in frames(games, entry):
        number, played = int(frame.game), frame.board.mission - 1
        frame.networks = frame.board = None
        stages[worth.END][number] = frame
        if played == 0:
            stages[worth.after(0)][number] = frame
        elif played < rules.MISSIONS:
            stages[worth.after(played)].setdefault(number, frame)
    return stages


def figures(games: Sequence[LoggedGame], found: dict[int, Frame]) -> Figures:
    rows = [
        (score.suspicion, seat in games[number].deceivers, index)
        for index, (number, frame) in enumerate(found.items())
        for seat, score in enumerate(frame.participants.values())
    ]
    scores, roles, tables = np.array(rows).T
    tables = tables.astype(int)
    draws = metrics.resamples(np.arange(len(found)), np.random.default_rng(0))
    wins = metrics.wins(scores, roles, tables, len(found))
    pairs = (draws @ np.bincount(tables, roles)) * (draws @ np.bincount(tables, 1 - roles))
    low, high = metrics.interval(((draws @ wins) * draws).sum(axis=1), pairs)
    bins = np.minimum(scores * BINS, BINS - 1).astype(int)
    exact = [
        [likely.deceivers for likely in frame.likeliest[:1]]
        == [[f"P{seat + 1}" for seat in sorted(games[n].deceivers)]]
        for n, frame in found.items()
    ]
    return Figures(
        round(float(metrics.aurocs(scores[None], roles[None])[0]), 3),
        (round(low, 3), round(high, 3)),
        float(np.abs(np.bincount(bins, scores - roles)).sum() / len(scores)),
        float(np.mean(exact)),
    )


def print_row(name: str, games: int, found: Figures) -> None:
    interval = "{:.3f} to {:.3f}".format(*found.ci95)
    rest = f"{found.calibration_error:.3f} | {found.exact:.0%}"
    print(f"| {name} | {games} | {found.auroc:.3f} | {interval} | {rest} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path)
    parser.add_argument("--rebuild", action="store_true")
    arguments = parser.parse_args()
    logged = read_logged_games(arguments.games)
    earlier, games = logged[:TESTING_FROM], logged[TESTING_FROM:]
    if arguments.rebuild:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("analyzer.evidence.play").setLevel(logging.INFO)
        rebuild(earlier)
    known = {person for game in earlier for person in game.people}
    groups = {
        "new people": lambda game: known.isdisjoint(game.people),
        "no Merlin": lambda game: game.merlin is None,
        "5 or 6 players": lambda game: len(game.people) <= 6,
        "7 to 10 players": lambda game: len(game.people) > 6,
    }
    print("| Marks and stage | Games | AUROC | 95% | Calibration error | Likeliest set right |")
    print("|---|---|---|---|---|---|")
    accuracy = defaultdict(dict)
    for entry in ENTRIES:
        for stage, found in frames_by_stage(games, entry).items():
            print_row(f"{entry}, {stage}", len(found), result := figures(games, found))
            accuracy[entry][stage] = ModelSummary(
                name="play", calibrated=True, auroc=result.auroc, ci95=result.ci95
            )
            if entry == "everything" and stage in (worth.after(3), worth.END):
                for name, belongs in groups.items():
                    some = {n: frame for n, frame in found.items() if belongs(games[n])}
                    print_row(f"{name}, {stage}", len(some), figures(games, some))
    if arguments.rebuild:
        worth.ACCURACY.write_bytes(msgspec.json.format(msgspec.json.encode(accuracy)) + b"\n")


if __name__ == "__main__":
    main()
