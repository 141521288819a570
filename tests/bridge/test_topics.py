import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.topics import Topic, parse, topic

ids = st.text(min_size=1) | st.text("/+#%2F\0\n\x85\uffff", min_size=1)


@given(ids, ids)
def test_any_id_is_one_level_and_reads_back(meeting, participant):
    name = topic(meeting, "events", participant)
    assert name.count("/") == 3
    assert not set(name) & set("+#\0\n\x85\uffff")
    assert parse(name) == Topic(meeting, "events", participant)


def test_ordinary_ids_stay_as_they_are_and_none_is_a_wildcard():
    assert topic("game-night", "scores", "Zoë 李") == "meetings/game-night/scores/Zoë 李"
    assert topic("a/b", "dashboard") == "meetings/a%2Fb/dashboard"
    assert topic(None, "status") == "meetings/+/status/+"


@pytest.mark.parametrize(
    "name",
    ["other/a/state", "meetings/a/events", "meetings//state", "meetings/a/events/%501", "meetings"],
)
def test_a_name_that_we_cannot_have_made_is_nobodys(name):
    assert parse(name) is None
