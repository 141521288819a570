"""The one engine behind live scoring, replay, analysis and training."""

from typing import Annotated

from msgspec import Struct

from analyzer.attention.table import TableAttention
from analyzer.engine.assembler import Assembler
from analyzer.engine.frames import build_frame
from analyzer.engine.game import Game
from analyzer.scoring.base import Model
from analyzer.second import Second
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
        self.roster = roster
        self.assembler = Assembler(roster, attention)
        self.game = Game(roster, model)
        self._model = model

    def feed(self, item: Input) -> Frame | None:
        """Take one input. Closing a second that is still open gives its frame."""
        if isinstance(item, Event):
            if amendment := self.assembler.add(item):
                self.game.amend(amendment)
        elif isinstance(item, Mark):
            self.assembler.mark(item)
        elif isinstance(item, Roster):
            self._reseat(item)
        elif item.second >= self.assembler.next_second:
            return self.close(item.second)[1]
        return None

    def close(self, index: int) -> tuple[Second, Frame]:
        for amendment in self.assembler.release(index):
            self.game.amend(amendment)
        second = self.assembler.close(index)
        if second.begins:
            self.game = Game(self.roster, self._model)
        window = self.game.add(second)
        return second, build_frame(self.roster, second, self.game, window, self._model.summary)

    def _reseat(self, roster: Roster) -> None:
        old, self.roster = self.roster, roster
        if (old.participants, old.layout) != (roster.participants, roster.layout):
            seats = {id_: seat for seat, id_ in enumerate(old.ids)}
            self.assembler.reseat(roster)
            self.game.reseat(roster, [seats.get(id_) for id_ in roster.ids])
