"""Cut a text into pieces that fit a model's window."""

from collections.abc import Callable, Iterator

from rag.text.sentences import sentence_spans

Span = tuple[int, int]


def chunk(text: str, count_tokens: Callable[[str], int], limit: int) -> list[str]:
    """The fewest runs of whole sentences that each fit `limit`, as even in size as can be.

    Only a sentence that is itself over the limit is cut, between words where it has any.
    """
    if count_tokens(text) <= limit:
        return [text.strip()] if text.strip() else []
    pieces = [
        piece for span in sentence_spans(text) for piece in _fit(text, span, count_tokens, limit)
    ]
    sizes = [size for _, size in pieces]
    fewest = len(_pack(sizes, limit))
    low, high = max(sizes, default=0), limit
    while low < high:  # the smallest size of chunk that needs no more chunks
        middle = (low + high) // 2
        low, high = (low, middle) if len(_pack(sizes, middle)) <= fewest else (middle + 1, high)

    def joined(spans: list[Span]) -> Iterator[str]:
        whole = text[spans[0][0] : spans[-1][1]]
        # A tokenizer may count the whole as more than its parts.
        if len(spans) == 1 or count_tokens(whole) <= limit:
            yield whole
        else:
            yield from joined(spans[: len(spans) // 2])
            yield from joined(spans[len(spans) // 2 :])

    runs = ([span for span, _ in pieces[first:last]] for first, last in _pack(sizes, high))
    return [piece for run in runs for piece in joined(run)]


def _fit(
    text: str, span: Span, count_tokens: Callable[[str], int], limit: int
) -> Iterator[tuple[Span, int]]:
    start, end = span
    size = count_tokens(text[start:end])
    if size <= limit or end - start == 1:
        yield span, size
        return
    middle = (start + end) // 2
    spaces = [text.rfind(" ", start, middle + 1), text.find(" ", middle, end)]
    cut = min((at for at in spaces if at > start), key=lambda at: abs(at - middle), default=middle)
    left, right = text[start:cut].rstrip(), text[cut:end].lstrip()
    yield from _fit(text, (start, start + len(left)), count_tokens, limit)
    yield from _fit(text, (end - len(right), end), count_tokens, limit)


def _pack(sizes: list[int], capacity: int) -> list[Span]:
    runs, first, total = [], 0, 0
    for index, size in enumerate(sizes):
        if index > first and total + size > capacity:
            runs.append((first, index))
            first, total = index, 0
        total += size
    return [*runs, (first, len(sizes))] if sizes else []
