"""The one engine behind live scoring, replay, analysis and training."""

from typing import Annotated

from msgspec import Struct

from analyzer.engine.assembler import Assembler
from analyzer.engine.attention.table import TableAttention
from analyzer.engine.evidence import GameEvidence
from analyzer.engine.frames import build_frame
from analyzer.engine.ledger import Ledger
from analyzer.engine.scoring import Model
from analyzer.engine.second import Second
from bridge.messages import Event, Frame, Mark, Roster
from bridge.messages.base import SecondIndex, about


class Close(Struct, tag="close"):
    """Closing a second is an input like any other, so a recording holds it too."""

    second: Annotated[SecondIndex, about("The second that the service closed at this point.")]


Input = Roster | Event | Mark | Close


class Engine:
    def __init__(
        self, roster: Roster, model: Model, attention: TableAttention | None = None
    ) -> None:
        self.assembler = Assembler(roster, attention)
        self._ledger = Ledger(roster, model)
        self._model = model

    @property
    def roster(self) -> Roster:
        """The seats as of the last second that closed."""
        return self.assembler.roster

    @property
    def evidence(self) -> GameEvidence:
        return self._ledger.evidence

    def feed(self, item: Input) -> Frame | None:
        """Take one input. Closing a second that is still open gives its frame."""
        if not isinstance(item, Close):
            if amendment := self.assembler.add(item):
                self._ledger.amend(amendment)
        elif item.second >= self.assembler.next_second:
            return self.close(item.second)[1]
        return None

    def close(self, index: int) -> tuple[Second, Frame]:
        ledger, marks = self._ledger, self.assembler.marks
        for amendment in self.assembler.release(index):
            ledger.amend(amendment)
        second = self.assembler.close(index)
        if not second.ids:  # nobody has joined yet
            meeting, model = self.roster.meeting, self._model.summary
            return second, Frame(meeting=meeting, second=index, participants={}, model=model)
        if self.assembler.marks is not marks:
            ledger.revise(self.assembler.marks)
        if self.roster is not ledger.roster:
            ledger.reseat(self.roster)
        window = ledger.add(second)
        frame = build_frame(self.roster, second, ledger.evidence, window, self._model.summary)
        return second, frame
