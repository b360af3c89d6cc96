"""The sentences that no model is trained on, kept for evaluation."""

import hashlib

from treegraft_generator.wording import wording

HELD_OUT_PERCENT = 2


def is_held_out(text: str) -> bool:
    """Whether a sentence is among the 2% held out.

    Sentences with the same wording fall on the same side, so that "Tom ran." in training does not
    give away "Mary ran!".
    """
    digest = hashlib.sha256(wording(text).encode()).digest()
    return int.from_bytes(digest[:8], "big") % 100 < HELD_OUT_PERCENT
