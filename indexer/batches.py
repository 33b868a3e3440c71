"""Cuts a stream of records into batches without waiting on a slow source."""

import threading
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")

BATCH_SIZE = 1000
WAIT_SECONDS = 0.5


def batches(items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    """Full batches while the source keeps up, else what has come within half a second, even nothing.

    The source is read ahead on a thread. What it raises is raised here, after all that it gave.
    """
    inbox = _Inbox(items, size)
    threading.Thread(target=inbox.fill, daemon=True).start()
    try:
        ended = False
        while not ended:
            batch, ended = inbox.take()
            yield batch
        if inbox.error:
            raise inbox.error
    finally:
        inbox.close()


class _Inbox(Generic[T]):
    def __init__(self, source: Iterable[T], size: int) -> None:
        self.error: BaseException | None = None
        self._source = source
        self._size = size
        self._items: list[T] = []
        self._ended = False
        self._change = threading.Condition()

    def fill(self) -> None:
        try:
            for item in self._source:
                with self._change:
                    self._items.append(item)
                    if len(self._items) >= self._size:
                        self._change.notify_all()
                        self._change.wait_for(lambda: not self._items or self._ended)
                    if self._ended:
                        return
        except BaseException as error:
            self.error = error
        finally:
            self.close()

    def take(self) -> tuple[list[T], bool]:
        with self._change:
            self._change.wait_for(lambda: len(self._items) >= self._size or self._ended, WAIT_SECONDS)
            batch, self._items = self._items, []
            self._change.notify_all()
            return batch, self._ended

    def close(self) -> None:
        with self._change:
            self._ended = True
            self._change.notify_all()
