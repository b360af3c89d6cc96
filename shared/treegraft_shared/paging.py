"""Pages of a List method's results (AIP-158)."""

import base64
from collections.abc import Callable, Iterable
from itertools import islice
from typing import TypeVar

from treegraft_shared.errors import InvalidArgument

DEFAULT_SIZE = 100
MAX_SIZE = 1000

Item = TypeVar("Item")


def page(
    items_after: Callable[[str], Iterable[Item]],
    key: Callable[[Item], str],
    size: int,
    token: str,
) -> tuple[list[Item], str]:
    """One page, and the token of the next, which is empty after the last.

    `items_after(k)` yields, in order, the items that follow the one whose key is k; all for "".
    """
    if size < 0:
        raise InvalidArgument(f"page_size is {size}. It cannot be negative.", "BAD_PAGE")
    size = min(size or DEFAULT_SIZE, MAX_SIZE)
    try:
        after = base64.b64decode(token, b"-_", validate=True).decode()
    except ValueError:
        raise InvalidArgument("page_token is not one that this list gave.", "BAD_PAGE") from None
    items = list(islice(items_after(after), size + 1))
    if len(items) <= size:
        return items, ""
    return items[:size], base64.urlsafe_b64encode(key(items[size - 1]).encode()).decode()
