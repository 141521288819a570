"""Writes folders of results: whole or not at all, and over nothing unasked."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from analyzer.outputs import check_output
from analyzer.sheets import as_text
from bridge.errors import UserError

BYTE_ORDER_MARK = "\ufeff".encode()  # without it, Excel garbles names that are not ASCII


@contextmanager
def staged(
    folder: Path, expected: Iterable[str], inputs: Sequence[Path] = (), *, force: bool = False
) -> Iterator[Path]:
    """Yield a folder to write in, and move its files into `folder` if all goes well.

    The `expected` names are checked first, so that a clash is told before the slow work.
    """

    def check(names: Iterable[str]) -> None:
        for path in (folder / name for name in names):
            check_output(path, inputs, force=True)
            if path.exists() and not force:
                raise UserError(f"{path}: already exists; choose another --out, or add --force")

    if folder.is_file():
        raise UserError(f"{folder}: is a file; give a folder")
    check(expected)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as scratch:
        yield Path(scratch)
        written = sorted(Path(scratch).iterdir())
        check(file.name for file in written)
        for file in written:
            file.replace(folder / file.name)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a table whose text no spreadsheet will run as a formula."""
    columns = {
        as_text(str(title)): column
        if pd.api.types.is_numeric_dtype(column)
        else column.astype("category").map(_cell, na_action="ignore").astype("category")
        for title, column in table.items()
    }
    with path.open("wb") as file:
        file.write(BYTE_ORDER_MARK)
        pyarrow.csv.write_csv(pa.table(columns), file)


def _cell(text: str) -> str:
    """A negative number in one of the user's own columns is no formula."""
    return text if text.removeprefix("-").replace(".", "", 1).isdigit() else as_text(text)
