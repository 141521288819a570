"""Running statistics against batch computations by other libraries."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from skimage.feature import fisher_vector
from sklearn.mixture import GaussianMixture

from analyzer.engine.liarrank.histograms import ClipClock
from analyzer.engine.liarrank.signals import HIGH, LOW, SIGNALS
from analyzer.evidence.liarornot import clips
from analyzer.evidence.liarornot.fisher import Mixture, fisher_vectors, statistics
from tests.support.liars import face, roster_of, second_of, voice


def stream(seed, width, seconds=95):
    """Return frames of seats 0 and 1 as a table. Seat 2 is never seen."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(0.5, 0.3, (4 * seconds, width)))
    table["second"] = np.sort(rng.integers(0, seconds, len(table)))
    table["seat"] = rng.integers(0, 2, len(table))
    return table


def run(table, statistic, sampling):
    width = table.shape[1] - 2
    running, clock = clips.Running(statistic, width), ClipClock(sampling)
    for t in range(table.second.max() + 1):
        if (clip := clock.tick(t)) is not None:
            now = table[table.second == t].to_numpy()
            running.add(clips.Rows(np.full(len(now), clip), now[:, -1].astype(int), now[:, :-2]))
    return running


def batch(table, seat, level, sampling):
    own = table[(table.seat == seat) & ((sampling == "all") | (table.second % 30 < 10))]
    values = own.drop(columns=["second", "seat"])
    return (values if level == "frames" else values.groupby(own.second // 10).mean()).to_numpy()


@pytest.mark.parametrize("sampling", ["all", "paper"])
def test_histograms_equal_numpy(sampling):
    table = stream(0, len(SIGNALS))
    table.loc[::3, 0] = table.loc[:, 1] = np.nan
    counts = run(table, partial(clips.fine_counts, n=3), sampling).total
    for seat in range(3):
        for level, found in zip(clips.LEVELS, counts[seat], strict=True):
            columns = batch(table, seat, level, sampling).T
            for values, low, high, bins in zip(columns, LOW, HIGH, found, strict=True):
                values = values[np.isfinite(values)].clip(low, high)
                assert (np.histogram(values, clips.FINE_BINS, (low, high))[0] == bins).all()
    assert counts[:2, :, 0].any(axis=2).all()


@pytest.mark.parametrize("level", clips.LEVELS)
@pytest.mark.parametrize("sampling", ["all", "paper"])
def test_fisher_vectors_equal_scikit_image(level, sampling):
    table, rng = stream(1, 5), np.random.default_rng(2)
    centre, axes = rng.normal(size=5), rng.normal(size=(5, 3))
    gmm = GaussianMixture(4, covariance_type="diag", random_state=0)
    gmm.fit((table.to_numpy()[:, :5] - centre) @ axes)
    mixture = Mixture(centre, axes, gmm.weights_, gmm.means_, np.sqrt(gmm.covariances_))
    running = run(table, lambda rows: statistics(mixture, *rows.at(level)[1:], 3), sampling)
    found = fisher_vectors(mixture, running.total)
    for seat in range(2):
        points = (batch(table, seat, level, sampling) - centre) @ axes
        np.testing.assert_allclose(found[seat], fisher_vector(points, gmm, improved=True), 0, 1e-7)
    assert np.isnan(found[2]).all()


def test_memory_does_not_grow():
    def size(seconds):
        running = clips.Running(partial(clips.fine_counts, n=1), len(SIGNALS))
        clock = ClipClock("all")
        for t in range(seconds):
            running.add(clips.signal_rows(second_of(t, [face()]), clock.tick(t)))
        return len(pickle.dumps((running, clock)))

    assert size(250) == size(20)


def test_mfccs_count_only_while_their_owner_speaks():
    voices = [voice([[1.0]]), voice([[2.0]]), voice([[3.0]])]
    second = second_of(0, [None] * 3, voices=voices, speaking=[0.9, 0.2, np.nan])
    assert clips.descriptors(second, roster_of(3), "mfcc") == [(0, [1.0])]


@pytest.mark.parametrize(
    ("speaking", "expected"), [([0, 1, 0], [(1, [7.0])]), ([1, 1, 0], []), ([0, 0, 0], [])]
)
def test_the_sound_of_a_room_goes_to_its_lone_speaker(speaking, expected):
    roster = roster_of(3)
    for seat in roster.participants:
        seat.microphone = "shared"
    second = second_of(0, [None] * 3, voices=[voice([[7.0]]), None, None], speaking=speaking)
    assert clips.descriptors(second, roster, "mfcc") == expected


def test_a_descriptor_of_another_width_is_left_out():
    rows = clips.descriptor_rows([(0, [1.0, 2.0]), (1, [3.0])], 2, clip=0)
    assert (rows.seats.tolist(), rows.values.tolist()) == ([0], [[1, 2]])
