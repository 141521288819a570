"""One run of a meeting as its recording has it: each input is recorded, and then applied."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path

from analyzer.engine.attention.table import TableAttention
from analyzer.engine.core import Close, Engine, Input
from analyzer.engine.scoring import Model
from analyzer.live.closing import Closer
from analyzer.live.marks import MarkBook
from analyzer.live.recorder import Recorder
from bridge.messages import Event, Frame, Mark, Roster

RESTORE_STEP = 100  # records between turns of the loop, so that other meetings go on


class RecordedRun:
    """All that a restarted service must have again, and so rebuilds from the recording."""

    def __init__(
        self,
        roster: Roster,
        model: Model,
        closer: Closer,
        folder: Path | None,
        attention: TableAttention | None,
    ) -> None:
        self.roster = roster
        self.ever_seated = set(roster.ids)
        self.engine = Engine(roster, model, attention)
        self.marks = MarkBook()
        self.recorder = Recorder(folder, roster)
        self.resumed = False
        self._model, self._closer = model, closer

    @property
    def open_second(self) -> int:
        return self.engine.assembler.next_second

    async def restore(self) -> AsyncIterator[Frame]:
        """Start recording. If the run has a recording already, yield its frames again first."""
        for count, item in enumerate(self.recorder.open(), start=1):
            if not self.resumed and isinstance(item, Roster):
                self.engine = Engine(item, self._model)
            self.resumed = True
            if frame := self._apply(item):
                yield frame
            if count % RESTORE_STEP == 0:
                await asyncio.sleep(0)

    def feed(self, item: Input) -> Frame | None:
        self.recorder.write(item)
        return self._apply(item)

    def _apply(self, item: Input) -> Frame | None:
        if isinstance(item, Event):
            self._closer.store(item.participant, item.second)
        elif isinstance(item, Close):
            self._closer.closed(item.second)
        elif isinstance(item, Mark):
            self.marks.add(item)
        elif isinstance(item, Roster) and item.since is None:
            self.roster = item
            self.ever_seated.update(item.ids)
            self._closer.seat(item.ids)
        return self.engine.feed(item)
