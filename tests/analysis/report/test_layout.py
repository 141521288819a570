"""The report on a phone and on paper, in Chromium and Firefox."""

import base64
import subprocess

import pytest
from msgspec.structs import replace

from analyzer import analyze
from bridge.messages import Mark, Seat
from tests.support import program
from tests.support.browser import IN_BROWSER, PHONE
from tests.support.games import names
from tests.support.play import mission, team, timed, vote
from tests.support.recordings import PLAYERS, random_recording

PAPER_CM = {"A4": (21.0, 29.7), "Letter": (21.59, 27.94)}
LAST_COLUMNS = ["Mutual", "DeceptionRank", "Speech", "Result", "moved"]
# What is wrong with the page as it is laid out. A table may scroll within its own box.
FAULTS = """(() => {
  const faults = [], all = (query, within = document) => [...within.querySelectorAll(query)];
  const box = (part) => part.getBoundingClientRect();
  if (document.documentElement.scrollWidth > innerWidth) faults.push("wider than the window");
  for (const name of all(".name"))
    if (name.scrollWidth > name.clientWidth + 1 && name.clientWidth) faults.push(name.textContent);
  for (const group of all(".network, .axis")) {
    const labels = all("text, span", group).filter((label) => box(label).width);
    const edge = box(group), words = labels.map((label) => label.textContent);
    if (new Set(words).size < words.length) faults.push(`alike: ${words}`);
    labels.map(box).forEach((a, i, boxes) => {
      if (a.left < edge.left - 1 || a.right > edge.right + 1 || a.top < edge.top - 1
          || a.bottom > edge.bottom + 1) faults.push(`clipped: ${words[i]}`);
      if (boxes.slice(0, i).some((b) => a.left < b.right - 1 && b.left < a.right - 1
          && a.top < b.bottom - 2 && b.top < a.bottom - 2)) faults.push(`overlaps: ${words[i]}`);
    });
  }
  return faults;
})()"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """A game with play, close rounds and names that start alike, and a table of sixteen."""
    folder = tmp_path_factory.mktemp("layout")
    five = [Seat(id=id_, name=name) for id_, name in zip(names(5), PLAYERS, strict=True)]
    rounds = [Mark(kind="round", second=s, label=f"Night {s}") for s in (0, 1, 2, 3, 20, 21, 39)]
    marks = rounds + timed(team(1, "12"), vote("123"), mission(1), first=5)
    many = [
        replace(five[0], id=id_, name=f"Wilhelmina Mmmbw-Featherstone {id_}") for id_ in names(16)
    ]
    for name, seats in (("five", five), ("many", many)):
        recording = random_recording(
            folder / f"{name}.jsonl", seats, 40, marks, game="resistance", deceivers=2
        )
        analyze(recording).write_report(folder / f"{name}.html")
    return folder / "five.html", folder / "many.html"


def assert_all_printed(pdf, page):
    text = subprocess.run([program("pdftotext"), "-raw", "-", "-"], input=pdf, capture_output=True)
    words = text.stdout.decode().split()
    assert [word for word in LAST_COLUMNS if word not in words] == []
    # The last column of each matrix is there: as often as any other person is named.
    ends = ["Lee", "Long", "01", "02"] if page.stem == "five" else ["P14", "P15", "P16"]
    counts = [words.count(end) for end in ends]
    assert min(counts) >= 10
    assert page.stem == "five" or words.count("16.") == words.count("15.") >= 9


@IN_BROWSER
async def test_in_chromium(page, pages):
    await page.set_viewport_size(PHONE)
    for path, paper in zip(pages, reversed(PAPER_CM), strict=True):  # Firefox takes the other
        await page.goto(path.as_uri())
        assert await page.evaluate(FAULTS) == []
        assert_all_printed(await page.pdf(format=paper), path)


def test_in_firefox(firefox, pages):
    from selenium.webdriver.common.print_page_options import PrintOptions

    for path, paper in zip(pages, PAPER_CM.values(), strict=True):
        # Its window cannot be as narrow as a phone, but a frame can.
        frame = path.with_name("phone.html")
        frame.write_text(f'<iframe src="{path.name}" width="{PHONE["width"]}"></iframe>')
        firefox.get(frame.as_uri())
        firefox.switch_to.frame(0)
        assert firefox.execute_script(f"return [innerWidth, {FAULTS}]") == [PHONE["width"], []]
        firefox.get(path.as_uri())
        options = PrintOptions()
        (options.page_width, options.page_height), options.shrink_to_fit = paper, False
        assert_all_printed(base64.b64decode(firefox.print_page(options)), path)


@IN_BROWSER
async def test_it_is_dark_on_a_dark_screen_and_light_on_paper(page, pages):
    await page.goto(pages[0].as_uri())
    ink = "getComputedStyle(document.body).color"
    light = await page.evaluate(ink)
    await page.emulate_media(color_scheme="dark")
    assert await page.evaluate(ink) == "rgb(230, 234, 240)" != light
    await page.emulate_media(media="print")
    assert await page.evaluate(ink) == light
