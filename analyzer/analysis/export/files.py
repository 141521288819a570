"""Writes tables as CSV and Parquet."""

from collections.abc import Callable
from pathlib import Path

import arro3.io
import pandas as pd
from arro3.core import Array, DataType, Table

from analyzer.setup.sheets import as_text

BYTE_ORDER_MARK = "\ufeff".encode()  # without it, Excel garbles names that are not ASCII
NUMBERS = {"b": DataType.bool(), "i": DataType.int64(), "f": DataType.float64()}


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table whose text no spreadsheet will run as a formula."""
    with path.open("wb") as file:
        file.write(BYTE_ORDER_MARK)
        arro3.io.write_csv(_arrow(table, _cell), file)


def write_parquet(table: pd.DataFrame, path: Path) -> None:
    arro3.io.write_parquet(_arrow(table, str), path, compression="snappy")


def _arrow(table: pd.DataFrame, spell: Callable[[str], str]) -> Table:
    return Table.from_pydict({spell(str(t)): _array(column, spell) for t, column in table.items()})


def _array(column: pd.Series, spell: Callable[[str], str]) -> Array:
    """Return a column for Arrow, in which what is unknown is null. `spell` writes its text."""
    codes, values = pd.factorize(column)  # -1 is unknown
    kind = NUMBERS.get(column.dtype.kind)
    cells = values.tolist() if kind else [spell(str(value)) for value in values]
    distinct = Array([None, *cells], kind or DataType.string())
    return distinct.take(Array.from_numpy(codes + 1))


def _cell(text: str) -> str:
    """A negative number in one of the user's own columns is no formula."""
    return text if text.removeprefix("-").replace(".", "", 1).isdigit() else as_text(text)
