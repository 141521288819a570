"""Writes the findings as a spreadsheet and a figure."""

import csv
from collections.abc import Sequence
from pathlib import Path

import jinja2
import numpy as np

from analyzer.analysis.findings.claims import PAIRS, ROLES, Claim
from analyzer.analysis.findings.verdicts import Finding
from analyzer.common.outputs import whole_file, write_whole

TABLE_START = b"finding,measure,"
FIGURE_START = b"<!-- Meeting Analyzer's findings -->"
GAMES = {None: "", True: " where deceivers won", False: " where deceivers lost"}


def statement(claim: Claim) -> str:
    return ("lower" if claim.lower else "the same") + GAMES[claim.deceivers_won]


def write_table(path: Path, findings: Sequence[Finding]) -> None:
    with whole_file(path) as new, new.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        words = ("finding", "measure", "paper", "verdict", "basis")
        writer.writerow(
            (*words, "difference", "low", "high", "p_value", *ROLES, *PAIRS, "table", "column")
        )
        for found in findings:
            claim, means = found.claim, dict(zip(found.claim.cells, found.means, strict=True))
            numbers = [found.difference, *found.ci95, found.p_value]
            numbers += [means.get(cell, np.nan) for cell in (*ROLES, *PAIRS)]
            said = (claim.finding, claim.measure, statement(claim), found.verdict, found.basis)
            writer.writerow(
                (
                    *said,
                    *("" if np.isnan(x) else f"{x:.5f}" for x in numbers),
                    claim.table,
                    claim.column,
                )
            )


def write_figure(path: Path, findings: Sequence[Finding]) -> None:
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True)
    panels = [(found, statement(found.claim), *_axis(found)) for found in findings]
    write_whole(path, templates.get_template("findings.svg").render(panels=panels))


def _axis(found: Finding) -> tuple[float, float]:
    """Return the lowest and highest values of a panel. They are NaN if it has none."""
    values = np.append(found.intervals, found.means)
    low, high = np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)
    return (low, high) if low != high else (low - 1, high + 1)
