"""Look-at tables in the layout of SNAP's comm-f2f-Resistance: three rows a second."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.setup.sheets import Sheet, from_text, key, read_sheet
from analyzer.sources.feed import Link
from bridge.errors import UserError
from bridge.limits import MAX_PARTICIPANTS
from bridge.messages import AWAY, SCREEN, Event

ROWS_A_SECOND = 3
SCREEN_SUFFIX = "_to_laptop"
MAX_ROWS = 24 * 3600 * ROWS_A_SECOND
MAX_WEIGHTS = 50_000_000
DECIMALS = 6


def is_header(keys: list[str]) -> bool:
    return any(name.endswith(SCREEN_SUFFIX) for name in keys)


@dataclass
class LookTable:
    participants: list[str]
    weights: Floats  # [second, n, 1 + n] onto the screen and each person; all zero is unknown
    decodes: bool = False

    @property
    def seconds(self) -> int:
        return len(self.weights)

    def events(self, link: Link) -> Iterator[list[Event]]:
        ids = self.participants
        # The layout has no column for looking away, so a person's own column holds it.
        targets = [[SCREEN, *(AWAY if other == id_ else other for other in ids)] for id_ in ids]
        for second, table in enumerate(self.weights):
            yield [
                Event(
                    participant=id_,
                    second=second,
                    looks_at={to: weight for to, weight in zip(names, row, strict=True) if weight},
                )
                for id_, names, row in zip(ids, targets, table.tolist(), strict=True)
            ]


def read_looks(path: Path) -> LookTable:
    sheet = read_sheet(
        path,
        is_header,
        expected="TIME, P1_TO_LAPTOP, P1_TO_P2 and so on",
        keep=lambda name: name == "time" or "_to_" in name,
    )
    ids = _ids(sheet)
    wanted = ["TIME", *(f"{id_}_TO_{to}" for id_ in ids for to in ("LAPTOP", *ids))]
    columns = {key(from_text(title)): index for index, title in enumerate(sheet.titles)}
    if missing := [title for title in wanted if key(title) not in columns]:
        raise UserError(f"{path}: no column {missing[0]}")
    if not sheet.rows:
        raise UserError(f"{path}: no rows under the header")
    values = sheet.numbers()[:, [columns[key(title)] for title in wanted]]
    outside = (values[:, 1:] < 0) | (values[:, 1:] > 1)
    sheet.refuse(outside.sum(axis=1) > 0, "a weight outside 0 to 1")
    rows = _row_numbers(sheet, values[:, 0])
    weights = values[:, 1:].reshape(len(rows), len(ids), len(ids) + 1)
    if (rows.max() // ROWS_A_SECOND + 1) * weights[0].size > MAX_WEIGHTS:
        raise UserError(f"{path}: too large; the limit is {MAX_WEIGHTS:,} weights by the second")
    return LookTable(ids, _by_second(rows, weights))


def _ids(sheet: Sheet) -> list[str]:
    found = (re.fullmatch(r"(.+?)[\s_]+to[\s_]+laptop", t, re.I | re.S) for t in sheet.titles)
    ids = [from_text(match[1]) for match in found if match]
    if not 0 < len(ids) <= MAX_PARTICIPANTS:
        raise UserError(
            f"{sheet.path}: {len(ids)} participants; it may have 1 to {MAX_PARTICIPANTS}"
        )
    if all(re.fullmatch("[Pp][0-9]{1,9}", id_) for id_ in ids):
        return sorted((id_.upper() for id_ in ids), key=lambda id_: int(id_[1:]))
    return ids


def _row_numbers(sheet: Sheet, time: Floats) -> np.ndarray:
    counts_rows = (time >= 0) & (time == np.round(time))
    sheet.refuse(~counts_rows, "TIME must count rows (0, 1, 2 ...), three to the second")
    sheet.refuse(time >= MAX_ROWS, f"TIME is past the limit of {MAX_ROWS:,} rows (24 hours)")
    repeated = np.ones(len(time), bool)
    repeated[np.unique(time, return_index=True)[1]] = False
    sheet.refuse(repeated, "this TIME has come before")
    return time.astype(int)


def _by_second(rows: np.ndarray, weights: Floats) -> Floats:
    """Return the mean of each second's known rows. A row with an empty cell is unknown."""
    own = np.arange(weights.shape[1])
    weights[:, own, own + 1] = np.nan_to_num(weights[:, own, own + 1])
    total = weights.sum(axis=2, keepdims=True)
    known = total > 0
    sums = np.zeros((rows.max() // ROWS_A_SECOND + 1, *weights.shape[1:]))
    counts = np.zeros((*sums.shape[:2], 1))
    np.add.at(sums, rows // ROWS_A_SECOND, np.where(known, weights / np.fmax(total, 1), 0))
    np.add.at(counts, rows // ROWS_A_SECOND, known)
    return np.asarray(np.round(sums / np.fmax(counts, 1), DECIMALS))
