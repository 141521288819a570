"""Text files and spreadsheets, as people save them."""

import csv
import gzip
import itertools
import math
import re
import unicodedata
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from analyzer.common.arrays import Bools, Floats
from bridge.errors import UserError

WORKBOOKS = (".xlsx", ".xls", ".ods")
DELIMITERS = ",;\t|"
TITLE_ROWS = 30  # how far down the header may be
MAX_LINE_CHARS = 1_000_000
MAX_LINES = 2_000_000  # 18 hours of OpenFace output at 30 frames a second
MAX_CELLS = 20_000_000  # 25 hours of looks at a table of eight
MAX_CHARS = 2_000_000_000
BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})
INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")  # from pasted text
EXCEL_DAY_0 = datetime(1899, 12, 31)

Row = tuple[int, list[str]]  # line number, cells
HeaderTest = Callable[[list[str]], bool]


def key(title: str) -> str:
    """Return a title, keyword or name in the form used for matching.

    Case, the kind of space, invisible marks and the way an accent is encoded make no difference.
    """
    plain = unicodedata.normalize("NFKC", INVISIBLE.sub("", title)).casefold()
    return re.sub(r"[\s_]+", "_", plain.strip())


def read_lines(path: Path) -> Iterator[str]:
    """Yield the lines of a UTF-8 file, which may be gzipped."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    chars = 0
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for count, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARS), "")):
                chars += len(line)
                if len(line) == MAX_LINE_CHARS or count == MAX_LINES or chars > MAX_CHARS:
                    raise UserError(
                        f"{path}: too large; the limits are {MAX_LINES:,} lines, "
                        f"{MAX_LINE_CHARS:,} characters a line and {MAX_CHARS:,} in all"
                    )
                yield line
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text; save it again with the UTF-8 encoding") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UserError(f"{path}: not a whole gzip file ({error})") from None


@dataclass
class Sheet:
    path: Path
    titles: list[str]  # as written
    rows: list[Row]  # each as long as the titles

    @property
    def keys(self) -> list[str]:
        return [key(title) for title in self.titles]

    def records(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Yield each row's place, for error messages, and its trimmed cells by key."""
        keys = self.keys
        for line, cells in self.rows:
            yield f"{self.path}: line {line}", dict(zip(keys, map(str.strip, cells), strict=True))

    def numbers(self) -> Floats:
        """Return every cell as [row, column]. An empty cell is NaN."""
        try:
            values = np.array([cells for _, cells in self.rows], dtype=np.float64)
        except ValueError:
            values = np.array([self._numbers_of(row) for row in self.rows])
        return np.where(np.isfinite(values), values, np.nan).reshape(-1, len(self.titles))

    def refuse(self, bad: Bools, cause: str) -> None:
        """Raise an error at the first row for which `bad` is true, if any."""
        if bad.any():
            raise UserError(f"{self.path}: line {self.rows[bad.argmax()][0]}: {cause}")

    def _numbers_of(self, row: Row) -> list[float]:
        line, cells = row
        return [
            number(cell, f'{self.path}: line {line}, column "{title}"')
            for title, cell in zip(self.titles, cells, strict=True)
        ]


def number(text: str, place: str) -> float:
    """Read a number with a decimal point or comma. An empty cell is NaN."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if text.casefold() in BLANKS:
        return math.nan
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise UserError(f'{place}: "{text[:40]}" is not a plain number') from None


def time_s(text: str, place: str) -> float:
    """Read seconds, minutes:seconds or hours:minutes:seconds."""
    parts = [number(part, place) for part in text.split(":")]
    if len(parts) > 3 or not all(0 <= part < math.inf for part in parts):
        raise UserError(f'{place}: "{text[:40]}" is not a time; write seconds, 12:30 or 1:12:30')
    return sum(part * 60.0**power for power, part in enumerate(reversed(parts)))


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running a user's text as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell and as_text(cell[1:]) == cell else cell


def read_sheet(
    path: Path,
    header: Collection[str] | HeaderTest,
    *,
    expected: str = "",
    keep: Callable[[str], bool] = bool,
) -> Sheet:
    """Read the table under the first row that has the keys in `header`, or passes that test.

    `expected` describes the header for an error message. `keep` chooses columns by key.
    """
    if not callable(header):
        expected = expected or "the columns " + ", ".join(header)
        header = set(header).issubset
    titles, rows = _table(path, header) or ([], iter([]))
    if not titles:
        raise UserError(f"{path}: no header row with {expected}")
    columns = [index for index, title in enumerate(titles) if keep(key(title))]
    sheet = Sheet(path, [titles[index].strip() for index in columns], [])
    if len(set(keys := sheet.keys)) < len(keys):
        twice = next(name for name in keys if keys.count(name) > 1)
        raise UserError(f'{path}: two columns are called "{twice}"')
    if path.suffix.lower() not in WORKBOOKS:  # count first: a cell held as text is 60 bytes
        _check_cells(path, sum(1 for _ in read_lines(path)) * len(columns))
    width = max((index + 1 for index, title in enumerate(titles) if title.strip()), default=0)
    for line, cells in rows:
        if not any(map(str.strip, cells)) or cells == titles:
            continue
        if "".join(cells[len(titles) :]).strip():
            raise UserError(
                f"{path}: line {line} has {len(cells)} cells, but the header has {width}; "
                "put quotes round a cell that holds the separator"
            )
        cells += [""] * (len(titles) - len(cells))
        sheet.rows.append(
            (line, cells if len(cells) == len(columns) else [cells[i] for i in columns])
        )
    return sheet


def find_header(path: Path, test: HeaderTest) -> list[str] | None:
    """Return the titles of the first row that passes the test, without reading the rest."""
    return table[0] if (table := _table(path, test)) else None


def _check_cells(path: Path, count: int) -> None:
    if count > MAX_CELLS:
        raise UserError(f"{path}: too large; the limit is {MAX_CELLS:,} cells")


def _table(path: Path, test: HeaderTest) -> tuple[list[str], Iterator[Row]] | None:
    if path.suffix.lower() in WORKBOOKS:
        readings = _worksheets(path)
    else:
        readings = (_csv_rows(path, delimiter) for delimiter in DELIMITERS)
    for rows in readings:
        for _, cells in itertools.islice(rows, TITLE_ROWS):
            if test([key(cell) for cell in cells]):
                return cells, rows
    return None


def _csv_rows(path: Path, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(read_lines(path), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise UserError(f"{path}: line {reader.line_num}: {error}") from None


def _worksheets(path: Path) -> Iterator[Iterator[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_path(path)
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            _check_cells(path, (sheet.total_height + 1) * (sheet.total_width + 1))
            rows = sheet.to_python(skip_empty_area=False)
            yield enumerate(([_cell_text(cell) for cell in row] for row in rows), start=1)
    except CalamineError as error:
        raise UserError(f"{path}: not a readable workbook ({error})") from None


def _cell_text(cell: object) -> str:
    """A workbook holds a time past 24:00 as a duration, or as a date at the start of 1900."""
    if isinstance(cell, datetime) and cell.year <= 1900:
        cell = cell - EXCEL_DAY_0
    if isinstance(cell, timedelta) and cell.days >= 0:
        minutes, seconds = divmod(round(cell.total_seconds(), 3), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:02g}"
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
