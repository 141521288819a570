"""Who is who in a picture that several people share, as a page to check by eye."""

import base64
from dataclasses import dataclass, field

import cv2

from analyzer.analysis.report.drawing import clock
from analyzer.analysis.report.page import pages
from analyzer.perception.contact import Sighting, faces_in
from analyzer.perception.picture import Pixels
from analyzer.setup.meeting import Meeting
from analyzer.sources.discovery.looking import picture_at
from bridge.errors import UserError

# Regions name people from the first moment at which all are there, so look early first.
SAMPLE_TIMES_S = (0, 2, 5, 10, 20, 30, *range(60, 900, 30))

Card = tuple[Pixels, str, str]  # an RGB picture, its number and its caption


@dataclass
class Gallery:
    meeting: Meeting
    time_s: float
    faces: list[Sighting]  # in reading order
    names: dict[int, str] = field(default_factory=dict)  # by face number, from 1

    def assign(self, numbers: list[int | None] | None) -> None:
        """Give each participant the region of their numbered face, or else of the next one."""
        people = self.meeting.participants
        if numbers is None:
            shown = people if len(self.faces) == len(people) else [p for p in people if p.player]
            if len(shown) != len(self.faces):
                raise UserError(
                    f"{self.meeting.video} shows {len(self.faces)} faces for {len(people)} people; "
                    'give their numbers on the contact sheet in a column "face"'
                )
            numbers = [shown.index(person) + 1 if person in shown else None for person in people]
        for person, number in zip(people, numbers, strict=True):
            if number is None:
                continue
            if not 1 <= number <= len(self.faces):
                raise UserError(f'no face {number} for "{person.id}" on the contact sheet')
            left, top, width, height = (round(x, 3) for x in self.faces[number - 1].region)
            person.region = (left, top, width, height)
            self.names[number] = person.name or person.id


def find_gallery(meeting: Meeting) -> Gallery:
    """Return the first sampled picture that shows everyone, or else the fullest."""
    best = Gallery(meeting, 0, [])
    for time_s in SAMPLE_TIMES_S:
        if not (picture := picture_at(str(meeting.video), time_s)):
            break
        if len(faces := faces_in(picture)) > len(best.faces):
            best = Gallery(meeting, time_s, faces)
        if len(faces) >= len(meeting.participants):
            break
    return best


def contact_sheet(galleries: list[Gallery]) -> str:
    groups = {
        f"{gallery.meeting.id}, at {clock(gallery.time_s)}": [
            (face.rgb, f"Face {number}", gallery.names.get(number, "nobody yet"))
            for number, face in enumerate(gallery.faces, start=1)
        ]
        for gallery in galleries
    }
    note = "If a name is wrong, give each person's number in the spreadsheet's column \"face\"."
    return picture_page("Who is who", note, groups)


def picture_page(title: str, note: str, groups: dict[str, list[Card]]) -> str:
    """Return a self-contained page of captioned pictures."""
    template = pages().get_template("pictures.html")
    return template.render(title=title, note=note, groups=groups, jpeg=_jpeg)


def _jpeg(rgb: Pixels) -> str:
    packed = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1]
    return base64.b64encode(packed.tobytes()).decode()
