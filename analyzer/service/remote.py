"""A meeting file as each of several machines reads it. Its seconds always close by the clock."""

import asyncio
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from analyzer.engine.course import without_briefing
from analyzer.meeting import Meeting
from analyzer.meeting_file import checked, load_meeting
from analyzer.replay.marks import read_marks
from analyzer.replay.sources import meeting_source
from analyzer.scoring.base import Model
from analyzer.service.graph import Listed
from analyzer.service.process import supervise
from analyzer.service.worker import Job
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
        marks = read_marks(Path(meeting.marks), meeting.participants) if meeting.marks else []
        listed[meeting.id] = Listed(roster, without_briefing(marks))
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
