"""A list that lives on disk, so that memory stays flat however long a meeting is."""

import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator

import msgspec

LENGTH_BYTES = 4


class Spool[Item]:
    """Holds items of one msgspec type. It can be read any number of times, by any thread.

    Its file has no name, so nothing is left behind even if the process is killed.
    """

    def __init__(self, kind: type[Item], items: Iterable[Item] = ()) -> None:
        self._kind = kind
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it is open for the spool's life)
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._count = self._end = 0
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        packed = msgspec.msgpack.encode(item)
        with self._lock:
            self._file.seek(self._end)
            self._end += self._file.write(len(packed).to_bytes(LENGTH_BYTES) + packed)
            self._count += 1

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Item]:
        decoder, position = msgspec.msgpack.Decoder(self._kind), 0
        while position < self._end:
            with self._lock:
                self._file.seek(position)
                packed = self._file.read(int.from_bytes(self._file.read(LENGTH_BYTES)))
            position += LENGTH_BYTES + len(packed)
            yield decoder.decode(packed)

    def __reduce__(self) -> tuple[type[Spool[Item]], tuple[type[Item], list[Item]]]:
        """Another process cannot open the file, so it gets a copy of the items."""
        return Spool, (self._kind, list(self))
