"""Shows an evaluation as Markdown tables, which read as well in a terminal as in a paper."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import msgspec

from analyzer.analysis.evaluation.protocol import Evaluation
from analyzer.analysis.evaluation.results import Result
from analyzer.common.outputs import write_whole
from analyzer.evidence.gaze.paper import PUBLISHED
from bridge.errors import UserError
from bridge.limits import MAX_WINDOW_S
from bridge.messages import DISCLAIMER

RESULTS_START = b'{\n  "results"'
MIN_WINDOW_S = 10
MAX_WINDOWS = 20


def windows_of(text: str) -> list[int]:
    words = [word for word in text.replace(",", " ").split() if word.casefold() != "none"]
    if len(words) > MAX_WINDOWS or not all(
        word.isdecimal() and MIN_WINDOW_S <= float(word) <= MAX_WINDOW_S for word in words
    ):
        raise UserError(
            f"--windows: give up to {MAX_WINDOWS} lengths of {MIN_WINDOW_S} to {MAX_WINDOW_S} "
            'seconds, as in 60,300, or "none"'
        )
    return [int(word) for word in words]


def write_evaluation(path: Path, evaluation: Evaluation) -> None:
    write_whole(path, msgspec.json.format(msgspec.json.encode(evaluation)) + b"\n")


def print_table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print the columns that hold anything."""
    columns = [column for column in zip(titles, *rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    lines = list(zip(*columns, strict=True))
    for line in (lines[0], ["-" * width for width in widths], *lines[1:]):
        print("|", " | ".join(map(str.ljust, line, widths, strict=True)), "|")
    print()


def print_comparison(results: Sequence[Result], published: Mapping[str, str]) -> None:
    """Print each method's AUROC beside the paper's. The last three columns are of whole games."""
    minute = {result.method: _auroc(result) for result in results if result.window_s == 60}
    rows = (
        (
            r.method,
            published.get(r.method, ""),
            minute.get(r.method, ""),
            _auroc(r),
            *_decimals(r.auroc_within_games, r.p_alone, r.p_value),
        )
        for r in results
        if r.window_s is None
    )
    titles = ("Method", "Paper, 1 min", "1 min", "Whole game", "Within games", "p alone", "p")
    print_table(titles, rows)


def print_evaluation(evaluation: Evaluation) -> None:
    results = evaluation.results
    if not results:
        raise UserError("the method gave no score to players of both roles; try another --method")
    print(
        f"{evaluation.games} games, {evaluation.players} players, {evaluation.deceivers} "
        f"deceivers; split by {evaluation.split}.\n\nAUROC (95% interval); 0.5 is chance:\n"
    )
    print_comparison(results, PUBLISHED)
    main = [result for result in results if result.method == results[0].method]
    print(f"{main[0].method}, by window:\n")
    print_table(
        ("Window", "AUROC", "p", "Brier", "Base rate's", "Calibration error", "Top suspect"),
        ((_window(r), _auroc(r), _p(r), *_probabilities(r), _top(r)) for r in main),
    )
    if decided := [r for r in results if r.window_s is None and r.f1 is not None]:
        print("Whole games, calling whoever is above the base rate a deceiver:\n")
        print_table(
            ("Method", "F1", "Precision", "Recall", "FNR", "FPR"),
            ((r.method, *_decimals(r.f1, r.precision, r.recall, r.fnr, r.fpr)) for r in decided),
        )
    shown = {main[0].method, *PUBLISHED}
    if split := [
        r for r in evaluation.by_outcome if r.method in shown and r.window_s in (60, None)
    ]:
        print("By outcome:\n")
        print_table(
            ("Outcome", "Games", "Method", "Window", "AUROC", "p"),
            (
                (r.outcome or "", str(r.games), r.method, _window(r), _auroc(r), _p(r))
                for r in split
            ),
        )
    counted = f", and counts all {len(results)} pairs of method and window" * (len(results) > 1)
    print(f"p is from {evaluation.permutations} permutations of the roles{counted}.")
    print(*evaluation.notes, DISCLAIMER, sep="\n")


def _auroc(result: Result) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(result.auroc, *result.ci95)


def _p(result: Result) -> str:
    return f"{result.p_value:.3f}"


def _window(result: Result) -> str:
    return "whole" if result.window_s is None else f"{result.window_s / 60:.3g} min"


def _probabilities(result: Result) -> list[str]:
    briers = _decimals(result.brier, result.brier_base_rate, places=4)
    return briers + _decimals(result.calibration_error)


def _top(result: Result) -> str:
    if result.top_suspect is None:
        return ""
    return f"{result.top_suspect:.0%} (chance {result.top_suspect_chance:.0%})"


def _decimals(*values: float | None, places: int = 3) -> list[str]:
    return ["" if value is None else f"{value:.{places}f}" for value in values]
