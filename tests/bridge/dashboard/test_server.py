import socket
from urllib.parse import urlsplit

import aiohttp
import pytest
from playwright.async_api import expect

from bridge.dashboard import server
from bridge.dashboard.server import serve_dashboard
from bridge.errors import UserError
from tests.bridge.dashboard.hosted import hosted
from tests.support.browser import IN_BROWSER
from tests.support.stage import Stage

pytestmark = IN_BROWSER
PAUSE = {"kind": "pause"}


async def status(method, url, **options):
    async with aiohttp.request(method, url, **options) as response:
        return response.status


async def test_other_sites_and_rebound_names_are_refused(site):
    port = urlsplit(site.url).port
    assert site.url == f"http://127.0.0.1:{port}/"
    async with aiohttp.request("GET", site.url, headers={"Host": f"localhost:{port}"}) as response:
        assert response.status == 200
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
    for headers in (
        {"Host": f"rebound.example:{port}"},
        {"Host": "127.0.0.1.example"},
        {"Host": "["},
        {"Origin": "http://other.example"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
    ):
        for path in ("", "overlay", "live"):
            assert await status("GET", site.url + path, headers=headers) == 403
        assert await status("POST", f"{site.url}marks", json=PAUSE, headers=headers) == 403
    assert await status("GET", f"{site.url}static/..%2Fserver.py") == 404


async def test_a_posted_mark_is_answered_with_what_the_service_made_of_it(site, tmp_path):
    def marks(meeting="night"):
        return site.links.host.replace("?", f"marks?meeting={meeting}&")

    async with hosted(site, tmp_path):
        assert await status("POST", marks("other"), json=PAUSE) == 404
        assert await status("POST", marks(), data='{"kind": "pause"}') == 415
        assert await status("POST", marks(), json={"kind": "out"}) == 400
        assert await status("POST", marks(), json={"kind": "end", "pad": "x" * 300_000}) == 413
        assert await status("POST", marks(), json={"kind": "roles", "deceivers": ["P9"]}) == 409
        assert await status("POST", marks(), json=PAUSE) == 204
        assert await status("POST", marks(), json=PAUSE) == 409


async def test_off_loopback_everything_needs_the_token(site, page):
    async with serve_dashboard(site.broker, host="0.0.0.0", port=0) as links:
        url = links.host
        bare, token = url.split("?token=")
        assert len(token) > 20
        for path in ("", "overlay", "live", "static/main.js", "?token=wrong", "?token=ü"):
            assert await status("GET", bare + path) == 401
        assert await status("POST", f"{bare}marks?meeting=night", json=PAUSE) == 401
        assert await status("GET", url, headers={"Host": "laptop.example"}) == 200

        stage = Stage(site.client).begin()
        await stage.play()
        await page.goto(url)
        await expect(page.locator("#clock")).to_have_text("0:01")
        assert page.url == bare  # the room cannot read the token off a projector
        await page.reload()
        await expect(page.locator("#clock")).to_have_text("0:01")
        stage.end()


async def test_a_taken_port_is_skipped_unless_it_was_asked_for(site, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(server, "DEFAULT_PORT", port)
        async with serve_dashboard(site.broker) as links:
            assert urlsplit(links.host).port > port
            assert await status("GET", links.host) == 200
        with pytest.raises(UserError, match=f"port {port} is in use"):
            async with serve_dashboard(site.broker, port=port):
                pass
