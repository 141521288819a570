"""Cameras behind TLS, with a certificate that they signed themselves."""

import socket
import ssl
import subprocess
import threading

import av
import pytest

from analyzer.setup.meeting import Media
from analyzer.sources.media.source import MediaSource
from analyzer.sources.media.streams import explain, open_live
from tests.support import program


def certificate(folder, name):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=camera"
    files = ["-keyout", f"{name}.key", "-out", f"{name}.crt"]
    subprocess.run([program("openssl"), *request.split(), *files], cwd=folder, check=True)
    return str(folder / f"{name}.crt")


@pytest.mark.parametrize("scheme", ["rtsps", "https"])
@pytest.mark.parametrize("trusted", [None, "other", "own"])
def test_only_a_trusted_camera_is_spoken_to(scheme, trusted, tmp_path):
    files = {name: certificate(tmp_path, name) for name in ("own", "other")}
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(files["own"], tmp_path / "own.key")
    heard = []

    def camera():
        with server.accept()[0] as plain:
            try:
                with context.wrap_socket(plain, server_side=True) as secure:
                    heard.append(secure.recv(4096))
            except OSError:
                heard.append(b"")

    with socket.create_server(("127.0.0.1", 0)) as server:
        (thread := threading.Thread(target=camera)).start()
        url = f"{scheme}://viewer:secret@127.0.0.1:{server.getsockname()[1]}/stream"
        source = MediaSource(url, Media(certificate=files.get(trusted)))
        with pytest.raises((av.FFmpegError, TimeoutError)) as failure:
            open_live(source)
        thread.join()
    assert (b"/stream" in heard[0]) == (trusted == "own")
    if trusted != "own":
        assert heard == [b""]
        assert "`certificate`" in explain(source, failure.value)
