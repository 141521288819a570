"""Sets up a live table by showing each camera and asking who sits at it."""

import logging
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import typer
from rich.console import Console
from rich.text import Text

from analyzer.perception.picture import Picture
from analyzer.setup.check.sheet import thumbnail
from analyzer.setup.check.trial import try_cameras
from analyzer.setup.init.contact import picture_page
from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.media.cameras import Device, list_cameras
from analyzer.sources.media.microphones import list_microphones
from bridge.errors import UserError
from bridge.messages.roster import GameName

log = logging.getLogger(__name__)

HEADING = """Written by `meeting-analyzer init`. Test it with `check`, and start it with `run`.
People are listed clockwise as seen from above.
Under a person, add `mirrored = true` if their camera shows a mirror image."""
ON_PAGE, ON_TERMINAL = (480, 340), (64, 36)  # pixels; a character holds two, one above the other


def interview(meeting_id: str, addresses: list[str], game: GameName | None = None) -> Meeting:
    """Ask about the given cameras, or else all that this machine has. A game needs none."""
    meeting = Meeting(id=meeting_id, participants=[], game=game)
    if cameras := _working_cameras(addresses):
        _ask_cameras(meeting, cameras)
    elif not game:
        raise UserError(
            "no camera gives a picture; plug one in, name one with --camera, "
            "or score play alone with --game"
        )
    filmed = len(meeting.participants)
    if game and not meeting.video:
        names = _ask("Who plays with no camera? (clockwise, with commas; Enter if nobody)", _names)
        meeting.participants += [Participant(id=name, name=name) for name in names]
    if not meeting.participants:
        raise UserError("nobody was named, so no meeting file is written")
    if filmed and not meeting.video and len(meeting.participants) > 2:
        meeting.participants = _ask_order(meeting.participants)
    for seat, person in enumerate(meeting.participants, start=1):
        person.id = f"P{seat}"
    if filmed:
        _ask_microphones(meeting)
    _ask_game(meeting)
    return meeting


def _working_cameras(addresses: list[str]) -> list[tuple[str, str, Picture]]:
    """Return the address, title and picture of each."""
    devices = {} if addresses else {camera.address: camera.name for camera in list_cameras()}
    typer.echo("Looking through the cameras...")
    cameras = []
    for finding in try_cameras(addresses or list(devices)) if addresses or devices else ():
        if finding.picture:
            title = f"{finding.source.name} {devices.get(finding.source.address, '')}".strip()
            cameras.append((finding.source.address, title, finding.picture))
        else:
            log.warning(finding.trouble)
    return cameras


def _ask_cameras(meeting: Meeting, cameras: list[tuple[str, str, Picture]]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        cards = [(thumbnail(picture, *ON_PAGE), "", title) for _, title, picture in cameras]
        page = Path(scratch) / "cameras.html"
        page.write_text(picture_page("Cameras", "", {"What each shows": cards}), encoding="utf-8")
        typer.echo(f"Larger pictures, while you answer: {page.as_uri()}")
        for address, title, picture in cameras:
            _show(picture)
            _ask_names(meeting, address, title, alone=len(cameras) == 1)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _ask[T](question: str, read: Callable[[str], T], default: str = "") -> T:
    """Ask until `read` raises no ValueError."""
    while True:
        try:
            return read(typer.prompt(question, default=default, show_default=bool(default)).strip())
        except ValueError as error:
            typer.echo(f"  {error}")


def _numbers(text: str, highest: int) -> list[int]:
    parts = re.findall(r"[^\s,;]+", text)
    if not all(part.isdecimal() and 1 <= int(part) <= highest for part in parts):
        raise ValueError(f"Type numbers from 1 to {highest}.")
    return [int(part) for part in parts]


def _show(picture: Picture) -> None:
    console = Console()
    if console.color_system:
        pixels = thumbnail(picture, *ON_TERMINAL).tolist()
        for upper, lower in zip(pixels[::2], pixels[1::2], strict=False):
            pairs = zip(upper, lower, strict=True)
            styles = ("rgb({},{},{}) on rgb({},{},{})".format(*a, *b) for a, b in pairs)
            console.print(Text.assemble(*(("\N{UPPER HALF BLOCK}", style) for style in styles)))


def _ask_names(meeting: Meeting, address: str, title: str, *, alone: bool) -> None:
    how = "several from left to right, with commas" if alone else "Enter if nobody"
    answer = _ask(f"Who is at {title}? ({how})", str)
    names = _names(answer) if alone else list(filter(None, [answer]))
    if len(names) > 1:
        meeting.video, meeting.layout = address, "room"
    own = None if meeting.video else address
    meeting.participants += [Participant(id=name, name=name, video=own) for name in names]


def _list(people: list[Participant]) -> None:
    typer.echo("  ".join(f"{number} {p.name}" for number, p in enumerate(people, start=1)))


def _ask_order(people: list[Participant]) -> list[Participant]:
    def read(text: str) -> list[Participant]:
        order = _numbers(text, len(people))
        if sorted(order) != list(range(1, len(people) + 1)):
            raise ValueError("Type each number once.")
        return [people[number - 1] for number in order]

    _list(people)
    question = "Seat order, clockwise from above (each has the next on their left)"
    return _ask(question, read, " ".join(map(str, range(1, len(people) + 1))))


def _ask_microphones(meeting: Meeting) -> None:
    try:
        devices = list_microphones()
    except UserError as error:
        log.warning(error)
        return
    for number, device in enumerate(devices, start=1):
        typer.echo(f"  {number} {device.name} ({device.channels} channels)")
    while devices and not _give_microphones(meeting, devices):
        typer.echo("  Only one microphone can be shared by several people.")


def _give_microphones(meeting: Meeting, devices: list[Device]) -> bool:
    """Ask for each person's. One that several people name is the room's."""
    counts = Counter(device.name for device in devices)

    def read(text: str) -> tuple[str, int | None] | None:
        if not text:
            return None
        number, _, channel = text.partition("/")
        if len(chosen := _numbers(number, len(devices))) != 1:
            raise ValueError("Type one number.")
        device = devices[chosen[0] - 1]
        # A name, unlike a number, survives replugging.
        address = f"mic:{device.name}" if counts[device.name] == 1 else device.address
        return address, next(iter(_numbers(channel, device.channels)), None)

    how = "a number; 2/3 is channel 3 of number 2; Enter for none"
    answers = [_ask(f"Microphone of {p.name} ({how})", read) for p in meeting.participants]
    shared = {answer for answer in answers if answer and answers.count(answer) > 1}
    if len(shared) > 1:
        return False
    for person, answer in zip(meeting.participants, answers, strict=True):
        if answer:
            owner = meeting if answer in shared else person
            owner.audio, owner.audio_channel = answer
    return True


def _ask_game(meeting: Meeting) -> None:
    people = meeting.participants
    if len(people) < 3:
        return
    _list(people)
    for number in _ask(
        "Moderator, if one of these (Enter for none)", partial(_numbers, highest=len(people))
    ):
        people[number - 1].player = False
    if (players := sum(person.player for person in people)) > 1 and not meeting.game:
        question = "How many have a deceiving role? (Enter if it varies)"
        meeting.deceivers = next(iter(_ask(question, partial(_numbers, highest=players - 1))), None)
