"""Input past a limit is refused by name, within a cap on memory."""

import gzip
import resource

import pytest

from tests.support import cli

CAP_BYTES = 500_000_000
HEADER = b"TIME,P1_TO_LAPTOP,P1_TO_P1\n"
SEATS = "".join(f"[[participants]]\nid = 'P{n}'\n" for n in range(101)).encode()


def zeros(piece, millions):
    return gzip.compress(piece * 1_000_000) * millions


def wide_table():
    ids = [f"P{n}" for n in range(1, 9)]
    titles = ["TIME", *(f"{a}_TO_{b}" for a in ids for b in ("LAPTOP", *ids))]
    row = ",".join(["0.125"] * len(titles)) + "\n"
    return (
        gzip.compress(f"{','.join(titles)}\n".encode()) + gzip.compress(row.encode() * 10_000) * 99
    )


HUGE = {
    "crowd.toml": (lambda: SEATS, "the limit is 100"),
    "long.toml": (lambda: b"#" * 2_000_000, "the limit is 1,000,000 bytes"),
    "far.csv": (lambda: HEADER + b"99999999999,1,0\n", "24 hours"),
    "line.csv.gz": (lambda: gzip.compress(HEADER) + zeros(b"0", 3000), "characters a line"),
    "rows.csv.gz": (lambda: gzip.compress(HEADER) + zeros(b"0,1,0\n", 500), "lines"),
    "wide.csv.gz": (wide_table, "cells"),
}


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))


@pytest.mark.parametrize("name", HUGE)
def test_too_much_is_refused(name, tmp_path):
    content, limit = HUGE[name]
    (tmp_path / name).write_bytes(content())
    assert limit in cli("analyze", tmp_path / name, status=1, preexec_fn=capped).stderr
