"""Who the engine says speaks, and how far that is from the truth."""

from collections import defaultdict

import numpy as np

from analyzer.engine.attention.table import TableAttention

STEPS = 100  # a second, in which turns are compared


def speaking_of(roster, batches, passes=1):
    """Return [second, n]. Each batch holds a second's events in the order of the seats."""
    attention = TableAttention(roster)
    for _ in range(passes):
        said = [attention.read(batch).speaking for batch in batches]
        attention.rewind()
    return np.array(said)


def activity(turns, seconds):
    """Return [speaker, step] from (speaker, start_s, end_s)."""
    rows = defaultdict(lambda: np.zeros(seconds * STEPS, bool))
    for speaker, start_s, end_s in turns:
        rows[speaker][round(start_s * STEPS) : round(end_s * STEPS)] = True
    return np.reshape(list(rows.values()), (-1, seconds * STEPS))


def diarization_errors_s(truth, said):
    """Return seconds of speech, and of it missed, added and confused. No collar; overlap counts."""
    from scipy.optimize import linear_sum_assignment

    together = truth.astype("f4") @ said.T.astype("f4")
    right = together[linear_sum_assignment(together, maximize=True)].sum()
    there, heard = truth.sum(axis=0), said.sum(axis=0)
    errors = (there - heard).clip(0).sum(), (heard - there).clip(0).sum()
    return np.array([there.sum(), *errors, np.minimum(there, heard).sum() - right]) / STEPS


def reference(data, clip):
    """Return the labelled turns of one of the meeting excerpts."""
    lines = (data / "speech" / "turns.rttm").read_text(encoding="utf-8").splitlines()
    rows = (fields for line in lines if (fields := line.split())[1] == clip)
    return [(row[7], float(row[3]), float(row[3]) + float(row[4])) for row in rows]
