import importlib.util
import json
import os
import subprocess

import numpy as np
import pytest

from analyzer.perception import weights
from bridge.errors import UserError
from tests.support import ROOT, program
from tests.support.faces import head, meeting_of, watch
from tests.support.media import write

PYTHON = ROOT / ".venv-mediapipe" / "bin" / "python"
SCRIPT = """if True:
    import sys, msgspec
    from analyzer.analysis import offline
    from analyzer.sources import opening as sources
    source = sources.open_source(sys.argv[1:], tracker="mediapipe", layout="call")
    sys.stdout.buffer.write(msgspec.json.encode([e.face for (e,) in offline.events(source)]))"""


def test_it_agrees_with_the_default_tracker(data, tmp_path):
    if not PYTHON.exists():
        pytest.skip(f"{PYTHON} is missing; see docs/methods/faces.md")
    for name in weights.needed("litert"):
        (tmp_path / name).symlink_to(weights.weight(name))
    (tmp_path / "face_landmarker.task").symlink_to(data / "peer/face_landmarker.task")
    images = [head(4, pan) for pan in (-30, 0, 30)]
    video = write(tmp_path / "turns.mp4", draw=lambda time_s: images[int(time_s)][..., ::-1])
    env = os.environ | {weights.FOLDER_VARIABLE: str(tmp_path)}
    offline = [program("unshare"), "--map-root-user", "--net"]  # so that it reports to nobody
    if subprocess.run([*offline, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a network namespace")
    command = [*offline, PYTHON, "-c", SCRIPT, video]
    done = subprocess.run(command, capture_output=True, text=True, env=env, cwd=ROOT)
    assert done.stderr == 'tracker "mediapipe": this package reports its usage to Google\n'
    theirs = json.loads(done.stdout)
    (ours,) = watch([image for image in images for _ in range(2)], fps=2)
    assert abs(theirs[1]["eye_yaw_deg"][5] - ours[1].eye_yaw_deg[0]) < 8
    for name in ("yaw_deg", "pitch_deg"):
        expected = [getattr(face, name)[0] for face in ours]
        np.testing.assert_allclose([face[name][5] for face in theirs], expected, atol=8)


def test_without_the_extra_the_error_says_what_to_install():
    assert not importlib.util.find_spec("mediapipe")
    with pytest.raises(UserError, match=r"\.\[mediapipe\]"):
        watch([], meeting_of(tracker="mediapipe"))
