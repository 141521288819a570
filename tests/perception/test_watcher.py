import subprocess
import sys

import msgspec
import numpy as np
import onnx
import psutil
import pytest

from analyzer.perception.watcher import FaceWatcher
from bridge.errors import UserError
from bridge.messages import Event
from tests.support import ROOT
from tests.support.faces import clip, head, meeting_of, picture, swayed, watch

pytestmark = pytest.mark.usefixtures("data")


def opened(**settings):
    meeting = meeting_of(**settings)
    return FaceWatcher(meeting, meeting.participants, shared=False)


def test_a_second_holds_its_own_frames_only():
    watcher = opened()
    for index, time_s in (0, 0.5), (1, 1.0), (0, 1.9999), (0, 2.0), (1, 4.25):
        watcher.see(picture(swayed(head(1), index)), time_s)
    taken = [watcher.take(second)[0] for second in range(1, 5)]
    assert [face and face.t_s for face in taken] == [[0, 0.999], [0], None, [0.25]]


def test_a_face_is_small_and_valid_on_the_wire():
    ((face, _),) = watch(clip("talking/glasses.mp4"))
    payload = msgspec.json.encode(Event(participant="P1", second=0, face=face))
    assert msgspec.json.decode(payload, type=Event).face == face
    assert len(payload) < 2000


@pytest.mark.parametrize("size", [(2, 2), (16, 2000), (360, 640)])
def test_noise_of_any_shape_has_no_face(size):
    noise = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    assert watch([noise] * 3) == [(None,)]


def test_memory_is_flat_over_100_trackers():
    first, second, kept, used = picture(head(1)), picture(swayed(head(1), 1)), [], []
    for _ in range(100):
        kept.append(watcher := opened())
        watcher.see(first, 0)
        watcher.see(second, 0.1)
        assert watcher.take(0)[0]
        watcher.close()
        used.append(psutil.Process().memory_info().rss)
    assert min(used[-10:]) - max(used[10:20]) < 10e6


def test_a_worker_stays_quiet_and_imports_nothing_heavy():
    script = """if True:
        import sys
        from tests.support.faces import head, watch
        assert watch([head(1)] * 2)[0][0]
        print({"scipy", "sklearn", "pandas", "onnxruntime"} & set(sys.modules))"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert (done.stdout, done.stderr) == ("set()\n", "")


def test_appearance_is_sent_only_while_it_is_asked_for():
    watcher, sent = opened(), []
    for second, channels in enumerate([(), ("appearance",), ()]):
        watcher.channels = frozenset(channels)
        for index in (0, 1):
            watcher.see(picture(swayed(head(1), index)), second + index / 2)
        sent.append(len(watcher.take(second)[0].appearance or []))
    assert sent == [0, 192, 0]


def test_appearance_is_nearer_within_a_person_than_between_people():
    vectors = []
    for name in ("talking/glasses.mp4", "talking/dim.mp4", "talking/backlit.mp4"):
        watcher = opened(channels=["appearance"])
        for index, image in enumerate(clip(name)):
            watcher.see(picture(image), index / 10)
        vectors += [watcher.take(second)[0].appearance for second in (0, 1)]
    likeness = np.inner(vectors, vectors) - np.eye(6)
    assert likeness.argmax(axis=1).tolist() == [1, 0, 3, 2, 5, 4]


def mean_colour_model(path, shape, axes):
    text = f"""<ir_version: 8, opset_import: ["" : 13]>
        colour (float{shape} face) => (float[1, 3] colour) {{
            colour = ReduceMean <axes = {axes}, keepdims = 0> (face)
        }}"""
    onnx.save(onnx.parser.parse_model(text), path)
    return meeting_of(channels=["appearance"], appearance_model=str(path))


@pytest.mark.parametrize(("shape", "axes"), [("[N,3,H,W]", [2, 3]), ("[1,95,95,3]", [1, 2])])
def test_a_users_onnx_model_is_given_the_face_in_rgb(tmp_path, shape, axes):
    ((face,),) = watch([head(4)] * 2, mean_colour_model(tmp_path / "face.onnx", shape, axes))
    red, _, blue = face.appearance
    assert red > blue
    assert np.linalg.norm(face.appearance) == pytest.approx(1, abs=1e-3)


def test_a_wrong_onnx_file_gives_a_clear_error(tmp_path):
    meeting = mean_colour_model(tmp_path / "face.onnx", "[1,3,10]", [2])
    with pytest.raises(UserError, match=r"face\.onnx: .*one square RGB picture"):
        watch([head(4)] * 2, meeting)
    (tmp_path / "face.onnx").write_text("not a model")
    with pytest.raises(UserError, match="no usable ONNX file"):
        watch([head(4)] * 2, meeting)
