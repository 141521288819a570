import pytest
from numpy.testing import assert_allclose, assert_array_equal

from analyzer.analysis import offline
from analyzer.sources.formats.snap import read_looks
from analyzer.sources.opening import open_source
from bridge.errors import UserError

CLEAN = """\
TIME,P1_TO_LAPTOP,P1_TO_P1,P1_TO_P2,P2_TO_LAPTOP,P2_TO_P1,P2_TO_P2
0.0,0.25,0,0.5,0,0,0
1.0,0.25,0,0.5,0,0,0
2.0,0.25,0,0.5,0,1,0
3.0,1,0,0,0,0,0
"""
ROWS = [line.split(",") for line in CLEAN.splitlines()]


def saved(tmp_path, text):
    path = tmp_path / "game.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def test_three_rows_make_a_second_and_an_empty_row_is_unknown(tmp_path):
    first, second = offline.seconds(open_source([saved(tmp_path, CLEAN)]))
    assert_allclose(first.looks, [[0, 0.5, 0.25, 0.25], [1, 0, 0, 0]])
    assert_allclose(second.looks, [[0, 0, 1, 0], [float("nan")] * 4])
    assert second.present.all()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.lower(),
        "Game 7, second deal\n\n" + CLEAN.replace("\n", "\n,,,,,,\n"),
        "\n".join(",".join(reversed(row)) for row in ROWS),
        "\n".join(",".join(row) for row in [ROWS[0], *reversed(ROWS[1:])]),
        CLEAN.replace("\n", ",notes\n"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    clean, table = read_looks(saved(tmp_path, CLEAN)), read_looks(saved(tmp_path, text))
    assert table.participants == ["P1", "P2"]
    assert_array_equal(table.weights, clean.weights)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("P2_TO_P1", "x"), "no column P2_TO_P1"),
        (CLEAN.replace("3.0,1", "3.0,25"), "line 5: a weight outside 0 to 1"),
        (CLEAN.replace("3.0,1", "3.0,one"), 'line 5, column "P1_TO_LAPTOP": "one" is not'),
        (CLEAN.replace("1.0,", "0.333,"), "line 3: TIME must count rows"),
        (CLEAN.replace("3.0,", "2.0,"), "line 5: this TIME has come before"),
        (CLEAN.replace("3.0,", "1e12,"), "past the limit"),
        (CLEAN.replace("0.25", "0,25"), "line 2 has 8 cells, but the header has 7"),
        (CLEAN.splitlines()[0], "no rows"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("x" * 2_000_000, "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_table_names_the_cause(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        read_looks(saved(tmp_path, text))
