"""Writes the findings as a spreadsheet and a figure."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from analyzer.learning.findings import PAIRS, ROLES, Claim, Finding

TABLE_START = b"finding,measure,"
COLOURS = ("#7f8c9b", "#d55e00")  # for others and deceivers, or for looks at them
GAMES = {None: "", True: " where deceivers won", False: " where deceivers lost"}


def statement(claim: Claim) -> str:
    return ("lower" if claim.lower else "the same") + GAMES[claim.deceivers_won]


def write_table(path: Path, findings: Sequence[Finding]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        words = ("finding", "measure", "paper", "verdict", "basis")
        writer.writerow((*words, "difference", "low", "high", "p_value", *ROLES, *PAIRS))
        for found in findings:
            claim, means = found.claim, dict(zip(found.cells, found.means, strict=True))
            numbers = [found.difference, *found.ci95, found.p_value]
            numbers += [means.get(cell, np.nan) for cell in (*ROLES, *PAIRS)]
            said = (claim.finding, claim.measure, statement(claim), found.verdict, found.basis)
            writer.writerow((*said, *("" if np.isnan(x) else f"{x:.5f}" for x in numbers)))


def write_figure(path: Path, findings: Sequence[Finding]) -> None:
    figure = Figure(figsize=(18, 8), layout="constrained")
    figure.suptitle("Means over games with 95% intervals; each person less their table's mean")
    for axes, found in zip(figure.subplots(2, len(findings) // 2).flat, findings, strict=True):
        for place, (mean, span) in enumerate(zip(found.means, found.intervals, strict=True)):
            axes.plot((place, place), span, color=COLOURS[place % 2], linewidth=2)
            axes.plot(place, mean, "o", color=COLOURS[place % 2])
        names = [cell.replace(" to ", "\nto\n") for cell in found.cells]
        axes.set_xticks(range(len(names)), names)
        axes.set_xlim(-0.5, len(names) - 0.5)
        axes.set_title(f"{found.claim.finding}: {found.claim.measure}", loc="left", weight="bold")
        axes.set_xlabel(
            f"Paper: {statement(found.claim)}\nHere: {found.verdict}\n({found.basis})", fontsize=8
        )
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)
