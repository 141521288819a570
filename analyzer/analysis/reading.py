"""Runs a source through the engine, into a timeline."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

from analyzer.analysis import offline
from analyzer.engine.game_state import final_marks
from analyzer.engine.scoring import Model
from analyzer.engine.timeline import Timeline, timeline_of
from analyzer.sources.opening import Source
from bridge.errors import UserError
from bridge.messages import Event


def read_timeline(
    source: Source,
    model: Model | None = None,
    *,
    limit_s: int | None = None,
    two_pass: bool = True,
    progress: bool = False,
    keep: Callable[[offline.Batches], offline.Batches] = iter,
) -> Timeline:
    """Without a model nothing is scored, which is quicker. The events pass through `keep` once.

    With `two_pass`, look-at is calibrated on the whole recording first.
    Events that reached a live meeting late count in full.
    """
    source = replace(source, marks=final_marks(source.marks))

    def watch(batches: offline.Batches) -> Iterator[list[Event]]:
        for batch in keep(offline.tracked(batches, source, limit_s) if progress else batches):
            for event in batch:
                event.late_until = None
            yield batch

    if model:
        results = offline.frames(source, model, limit_s=limit_s, two_pass=two_pass, watch=watch)
        with closing(results):
            timeline = timeline_of(source.roster, results, source.marks)
    else:
        with closing(offline.events(source, (), limit_s)) as batches:
            seconds = offline.seconds(source, watch(batches), two_pass=two_pass)
            timeline = timeline_of(source.roster, ((s, None) for s in seconds), source.marks)
    if not timeline.length_s:
        raise UserError(f'meeting "{source.meeting.id}" holds not one second')
    timeline.notices = (*source.notices, *timeline.notices)
    return timeline
