import numpy as np
import pytest

from analyzer.engine.liarrank.signals import EXPRESSIONS, SIGNALS, frame_signals
from analyzer.perception import units as tracked
from tests.support.liars import face, second_of


def signals_of(**units):
    one = face({unit: [value] for unit, value in units.items()}, frames=1)
    return dict(zip(SIGNALS, frame_signals(second_of(0, [one]).events)[1][0], strict=True))


def test_an_expression_is_the_mean_of_its_measured_units():
    both = signals_of(au06=0.2, au12=0.8, au09=0.1, au45=0.25)
    assert (both["happy"], both["smile"], both["disgusted"]) == pytest.approx((0.5, 0.8, 0.1))
    assert (both["calm"], both["eyes_open"]) == pytest.approx((0.5, 0.75))
    assert signals_of(au12=0.8)["happy"] == pytest.approx(0.8)


def test_every_unit_of_our_tracker_is_read_and_every_expression_has_one():
    values = signals_of(**dict.fromkeys(tracked.UNITS, 0.5))
    assert [values[name] for name in (*tracked.UNITS, *EXPRESSIONS)] == pytest.approx(
        [0.5] * (len(tracked.UNITS) + len(EXPRESSIONS))
    )


def test_what_was_not_measured_is_unknown():
    known = {name for name, value in signals_of(au25=0.0).items() if not np.isnan(value)}
    assert known == {"au25", "mouth_open", "yaw_deg", "pitch_deg"}


def test_each_frame_keeps_its_seat_and_its_gaps():
    faces = [None, face(frames=2, eye_yaw_deg=[None, 4.0]), face(frames=1)]
    seats, values = frame_signals(second_of(0, faces).events)
    assert seats.tolist() == [1, 1, 2]
    np.testing.assert_array_equal(values[:, SIGNALS.index("eye_yaw_deg")], [np.nan, 4, np.nan])
