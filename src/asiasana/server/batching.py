"""Requests that arrive together are indexed together, which costs far less for each."""

import asyncio
from typing import Any

from asiasana.corpus.document import Document
from asiasana.corpus.suggestion import Suggestion
from asiasana.indexer import Indexer


class Batcher:
    """Nothing waits for company: a batch is whatever came in during the previous one.

    The work runs in the event loop, as only small requests come here and a thread would cost
    more than it saved.
    """

    def __init__(self) -> None:
        self._waiting: dict[tuple[Any, ...], list[tuple[Document, asyncio.Future[Any]]]] = {}

    async def suggest(
        self, indexer: Indexer, document: Document, **options: Any
    ) -> list[Suggestion]:
        loop, key = asyncio.get_running_loop(), (indexer, *options.items())
        if key not in self._waiting:
            self._waiting[key] = []
            loop.call_soon(self._run, key)
        answer = loop.create_future()
        self._waiting[key].append((document, answer))
        return await answer

    def _run(self, key: tuple[Any, ...]) -> None:
        indexer, *options = key
        self._answer(indexer, self._waiting.pop(key), dict(options))

    def _answer(
        self,
        indexer: Indexer,
        batch: list[tuple[Document, asyncio.Future[Any]]],
        options: dict[str, Any],
    ) -> None:
        batch = [(document, answer) for document, answer in batch if not answer.done()]
        try:
            results = indexer.suggest_batch([document for document, _ in batch], **options)
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
            else:  # so that one request's fault is not another's answer
                for request in batch:
                    self._answer(indexer, [request], options)
        else:
            for (_, answer), result in zip(batch, results, strict=True):
                answer.set_result(result)
