import logging
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from analyzer.perception import weights
from bridge.errors import UserError
from tests.support import cli

SILERO = "silero_vad_16k_sequence.onnx"


@pytest.fixture
def index(tmp_path, monkeypatch):
    """Give pip a local folder as its only index, and return a function that publishes Silero."""
    content = weights.weight(SILERO).read_bytes()
    monkeypatch.delenv(weights.FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr(weights, "cache_dir", lambda: tmp_path / "cache")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))

    def publish(content=content):
        with zipfile.ZipFile(tmp_path / "silero_vad-6.3-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"silero_vad/data/{SILERO}", content)
            metadata = "Metadata-Version: 2.1\nName: silero-vad\nVersion: 6.3\n"
            wheel.writestr("silero_vad-6.3.dist-info/METADATA", metadata)
            wheel.writestr("silero_vad-6.3.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        return content

    return publish


def test_eight_workers_replace_a_damaged_file_with_one_download(index, caplog):
    content, folder = index(), weights.default_folder()
    folder.mkdir(parents=True)
    (folder / SILERO).write_bytes(content[:1000])
    with caplog.at_level(logging.INFO, "analyzer"), ThreadPoolExecutor(8) as pool:
        read = list(pool.map(lambda name: weights.weight(name).read_bytes(), [SILERO] * 8))
    assert read == [content] * 8
    assert caplog.text.count("Downloading") == 1
    assert {path.name for path in folder.iterdir()} - {".lock"} == {SILERO}


def test_a_download_with_the_wrong_hash_is_not_kept(index):
    index(b"something else")
    with pytest.raises(UserError, match="SHA-256 is wrong"):
        weights.weight(SILERO)
    assert not (weights.default_folder() / SILERO).exists()


def test_offline_the_error_says_how_to_supply_the_folder(index):
    with pytest.raises(UserError, match=r"silero-vad.*models --to FOLDER.*MEETING_ANALYZER_MODELS"):
        weights.weight(SILERO)


def test_a_users_own_folder_is_only_read(tmp_path, monkeypatch):
    monkeypatch.setenv(weights.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(UserError, match=f"{SILERO}: missing"):
        weights.weight(SILERO)
    assert not list(tmp_path.iterdir())


def test_the_models_command_verifies_a_folder(tmp_path):
    for name in weights.needed("litert"):
        (tmp_path / name).write_bytes(weights.weight(name).read_bytes())
    assert cli("models", "--to", tmp_path).stdout.count("verified") == 7
    (tmp_path / SILERO).write_bytes(b"")
    done = cli("models", "--to", tmp_path, "--verify", status=1)
    assert "damaged" in done.stdout
    assert len(done.stderr.splitlines()) == 1
