"""An object for processes that were not forked, with its large arrays in one shared file."""

import mmap
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

_LARGE = 1 << 16
_ALIGNMENT = 64


@contextmanager
def packed(content: Any) -> Iterator[bytes]:
    """A message for `unpack`, good on this machine while the context lasts."""
    with TemporaryDirectory(prefix="asiasana-") as folder:
        path, spans = Path(folder, "arrays"), []
        with path.open("wb") as file:

            def stays_inside(buffer: pickle.PickleBuffer) -> bool:
                data = buffer.raw()
                if len(data) >= _LARGE:
                    spans.append(slice(file.tell(), file.tell() + len(data)))
                    file.write(data)
                    file.write(bytes(-len(data) % _ALIGNMENT))
                return len(data) < _LARGE

            rest = pickle.dumps(content, 5, buffer_callback=stays_inside)
        yield pickle.dumps((rest, path, spans))


def unpack(message: bytes) -> Any:
    rest, path, spans = pickle.loads(message)
    if not spans:
        return pickle.loads(rest)
    with path.open("rb") as file:
        mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    return pickle.loads(rest, buffers=[mapped[span] for span in spans])
