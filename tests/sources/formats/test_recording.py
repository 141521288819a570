import io

import pytest

from analyzer.analysis import offline
from analyzer.engine.core import Close
from analyzer.evidence.load import load_model
from analyzer.sources.formats import recording
from analyzer.sources.opening import open_source
from bridge.errors import UserError
from bridge.messages import Mark
from tests.support.games import engine_of, events_of, names, random_game, roster_of

IDS = names(4)


def evening():
    """Return inputs in which P1's events for seconds 5 to 9 come late, twice, after a pause."""
    game = events_of(IDS, *random_game(0, 4, 30))
    inputs = [roster_of(IDS, live=True, window_s=20)]
    for second, batch in enumerate(game):
        inputs += batch[1:] if 5 <= second < 10 else batch
        inputs += [batch[0] for batch in game[5:10]] * 2 if second == 14 else []
        inputs += {11: [Mark(kind="pause")], 13: [Mark(kind="resume", second=2)]}.get(second, [])
        inputs.append(Close(second))
    return inputs


def replayed(path, content):
    path.write_bytes(content)
    return [frame for _, frame in offline.frames(open_source([path]), load_model())]


def written(inputs):
    recording.write_recording(file := io.BytesIO(), inputs)
    return file.getvalue()


def test_a_recording_gives_the_frames_that_were_published(tmp_path):
    inputs = evening()
    engine = engine_of(inputs[0])
    live = [frame for item in inputs if (frame := engine.feed(item))]
    assert replayed(tmp_path / "a.jsonl", written(inputs)) == live


def test_a_torn_last_record_loses_nothing_else(tmp_path, caplog):
    whole = written(evening())
    assert replayed(tmp_path / "torn.jsonl", whole[:-9]) == replayed(tmp_path / "a.jsonl", whole)
    assert "1 torn or damaged" in caplog.text


def test_format_1_opens():
    source = open_source([__file__.replace("test_recording.py", "format-1.jsonl")])
    first, second = (frame for _, frame in offline.frames(source, load_model()))
    assert source.roster.participants[0].name == "Zoë"
    assert first.participants["P1"].looks_at["P2"] == 1 and first.participants["P2"].present
    assert not second.scored and not second.participants["P1"].present


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"type":"recording","format":99}\n', "needs a newer"),
        (b'{"v":1,"meeting":"a","second":0}\n', "not a recording"),
        (b'{"type":"recording","format":1}', "seats nobody"),
    ],
)
def test_what_cannot_be_replayed_is_named(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        replayed(tmp_path / "a.jsonl", content)
