"""What workers log is told by the process that gave the work, in the order of the items."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

Message = tuple[str, int, str]  # a logger's name, a level and a text


class _Keeper(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.messages: list[Message] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append((record.name, record.levelno, record.getMessage()))


@contextmanager
def held_back() -> Iterator[list[Message]]:
    log, keeper = logging.getLogger("asiasana"), _Keeper()
    before = log.handlers, log.propagate
    log.handlers, log.propagate = [keeper], False
    try:
        yield keeper.messages
    finally:
        log.handlers, log.propagate = before


def tell(messages: list[Message]) -> None:
    for name, level, text in messages:
        logging.getLogger(name).log(level, "%s", text)
