"""A meeting file as each of several machines reads it. Its seconds always close by the clock."""

import asyncio
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from analyzer.engine.game_state import final_marks
from analyzer.engine.rules import deceiver_count
from analyzer.engine.scoring import Model
from analyzer.live.process import supervise
from analyzer.live.service import Listed
from analyzer.live.worker import Job
from analyzer.setup.marks import read_marks
from analyzer.setup.meeting import Meeting
from analyzer.setup.meeting_file import checked, load_meeting
from analyzer.sources.opening import meeting_source
from bridge.broker import Broker
from bridge.client import Client
from bridge.errors import UserError
from bridge.loop import running

log = logging.getLogger(__name__)


def listed_meetings(paths: Iterable[Path], model: Model) -> dict[str, Listed]:
    """Read the meetings for a service, which opens none of their sources."""
    listed: dict[str, Listed] = {}
    for path in paths:
        meeting = load_meeting(path)
        if meeting.id in listed:
            raise UserError(f'{path}: another file has the id "{meeting.id}"; give each its own')
        roster = replace(meeting.roster(), live=True)
        model.start(roster)
        marks = []
        if meeting.marks:
            deceivers = deceiver_count(roster)
            marks = read_marks(Path(meeting.marks), meeting.participants, deceivers=deceivers)
        listed[meeting.id] = Listed(roster, final_marks(marks))
    return listed


def capture_jobs(
    path: Path, broker: Broker, only: Sequence[str], meeting_id: str | None, limit_s: int | None
) -> list[Job]:
    meeting = load_meeting(path)
    meeting = checked(replace(meeting, id=meeting_id or meeting.id), str(path))
    roster = replace(meeting.roster(), live=True)
    if unknown := [id_ for id_ in only if id_ not in roster.ids]:
        raise UserError(f'{path}: no participant "{unknown[0]}"; use {", ".join(roster.ids)}')
    source = meeting_source(_here(meeting, only) if only else meeting, str(path))
    if not source.feeds:
        raise UserError(f"{path}: nobody here has a video or audio source, so there is no worker")
    return [Job(feed, roster, broker, real_time=True, limit_s=limit_s) for feed in source.feeds]


async def capture(jobs: Sequence[Job]) -> None:
    """Run workers until all have ended, having seen first that the broker lets them in."""
    broker = jobs[0].broker
    async with Client(broker.for_participant(jobs[0].feed.participants[0])):
        log.info(f"Sending {', '.join(job.name for job in jobs)} to {broker.url}")
    async with running(*map(supervise, jobs)) as tasks:
        waiting = set(tasks)
        while waiting:
            done, waiting = await asyncio.wait(waiting, return_when=asyncio.FIRST_EXCEPTION)
            for error in filter(None, (task.exception() for task in done if waiting)):
                log.error(f"{error}; the other feeds go on")


def _here(meeting: Meeting, ids: Sequence[str]) -> Meeting:
    """Leave out other machines' people. Those who share a picture stay together."""
    pictured = {p.id for p in meeting.participants if meeting.video and not p.video}
    here = {*ids, *(pictured if pictured.intersection(ids) else ())}
    people = [person for person in meeting.participants if person.id in here]
    video = meeting.video if pictured & here else None
    return replace(meeting, participants=people, video=video, deceivers=None, marks=None)
