"""The dashboard from another machine, and behind a TLS proxy."""

import re

from playwright.async_api import expect

from tests.bridge.dashboard.hosted import hosted, meeting_file, recorded_marks, tap
from tests.support import program
from tests.support.brokers import BrokerProcess, free_port
from tests.support.browser import FLAGS, IN_BROWSER

pytestmark = IN_BROWSER
NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate {0}; ssl_certificate_key {1};
        location /table/ {{ proxy_pass {url}; proxy_set_header Host $http_host; }}
    }}
}}
"""


async def start_a_game(page, link):
    await page.goto(link)
    await tap(page, "Start game")
    await expect(page.locator("#sent")).to_have_text("Start game: recorded.")
    assert "token" not in page.url


async def test_another_machine_needs_the_generated_token(lan, background, browser, tmp_path):
    on_host = {"prefix": lan.host.prefix}
    run = ["run", meeting_file(tmp_path), "--record", tmp_path, "--no-dashboard"]
    background(*run, **on_host).says("Frames:")
    printed = background("dashboard", "--host", "0.0.0.0", **on_host).says("For the players").output
    host, _, players = re.findall(r"http://\S+", printed.replace("127.0.0.1", lan.host.address))
    chromium = lan.guest.wrap(program("chromium"), tmp_path)
    async with await browser.browser_type.launch(executable_path=chromium, args=FLAGS) as guest:
        page = await guest.new_page()
        assert (await page.goto(host.partition("?")[0])).status == 401
        await page.goto(players)
        await expect(page.locator("#worth")).to_contain_text("hidden until the host")
        await start_a_game(page, host)
    assert [mark.kind for mark in recorded_marks(tmp_path)] == ["start"]


async def test_behind_a_tls_proxy(site, browser, certificate, tmp_path):
    port = free_port()
    (tmp_path / "nginx.conf").write_text(NGINX.format(*certificate, port=port, url=site.url))
    nginx = [program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    outside = f"https://localhost:{port}/table/"
    with BrokerProcess(nginx, port):
        async with (
            hosted(site, tmp_path),
            await browser.new_context(ignore_https_errors=True) as context,
        ):
            page = await context.new_page()
            await start_a_game(page, site.links.host.replace(site.url, outside))
            await page.goto(site.links.players.replace(site.url, outside))
            await expect(page.locator("#game")).to_have_text("Game 1, round 1")
            await expect(page.locator("#hosting")).to_be_hidden()
