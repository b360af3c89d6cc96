"""Seeded random trees, for tests that need work to do and no parser."""

import random


def write_trees(path, count, seed=0):
    generator = random.Random(seed)

    def phrase(depth):
        if depth == 0 or generator.random() < 0.3:
            return f"(T{generator.randrange(6)} w{generator.randrange(30)})"
        return f"(P{generator.randrange(4)} {phrase(depth - 1)} {phrase(depth - 1)})"

    path.write_text("".join(f"(S {phrase(4)} {phrase(3)})\n" for _ in range(count)))
    return path
