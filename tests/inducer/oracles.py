"""Slow, plain versions of the algorithms, over nested tuples."""

from collections import Counter
from itertools import combinations, product


def random_tree(rng, depth=4, labels="AB", words="xy", label=None):
    """Mixed arities, with words beside phrases and a word spelled like a label."""
    children = tuple(
        random_tree(rng, depth - 1, labels, words)
        if depth and rng.random() < 0.7
        else rng.choice(words)
        for _ in range(rng.choice([1, 1, 2, 2, 3]))
    )
    return (label or rng.choice(labels), children)


def show(tree):
    if isinstance(tree, str):
        return tree
    return f"({tree[0]} {' '.join(map(show, tree[1]))})"


def production(tree):
    return (tree[0], tuple(kid if isinstance(kid, str) else (kid[0], ()) for kid in tree[1]))


def subtrees(tree, context=None):
    """Each node that is not a word, with its parent's production and its place there."""
    if not isinstance(tree, str):
        yield tree, context
        for slot, kid in enumerate(tree[1]):
            yield from subtrees(kid, (production(tree), slot))


def matches(fragment, tree):
    if isinstance(fragment, str) or not fragment[1]:
        return True
    return production(fragment) == production(tree) and all(map(matches, fragment[1], tree[1]))


def occurrences(fragment, tree):
    return sum(matches(fragment, node) for node, _ in subtrees(tree))


def cuts(tree):
    """Each fragment at the top of a tree, with the subtrees under its sites."""
    options = [
        [(kid, ())] if isinstance(kid, str) else [((kid[0], ()), (kid,)), *cuts(kid)]
        for kid in tree[1]
    ]
    for choice in product(*options):
        yield (tree[0], tuple(kid for kid, _ in choice)), sum((rest for _, rest in choice), ())


def derivations(tree):
    """Each derivation, as its fragments in preorder."""
    for fragment, rest in cuts(tree):
        for below in product(*map(derivations, rest)):
            yield sum(below, (fragment,))


def pairwise_double_dop(trees):
    def common(a, b):
        if isinstance(a, str):
            return a
        return (a[0], tuple(map(common, a[1], b[1])) if production(a) == production(b) else ())

    found = {
        common(a, b)
        for first, second in combinations(trees, 2)
        for a, above_a in subtrees(first)
        for b, above_b in subtrees(second)
        if production(a) == production(b) and (above_a is None or above_a != above_b)
    }
    return {show(f): sum(occurrences(f, tree) for tree in trees) for f in found}


def base_distribution(trees, beta):
    """P0 of thesis section 2.1.1, from the trees' maximum-likelihood CFG."""
    rules = Counter(production(node) for tree in trees for node, _ in subtrees(tree))
    totals = Counter(node[0] for tree in trees for node, _ in subtrees(tree))

    def probability(fragment):
        result = rules[production(fragment)] / totals[fragment[0]]
        for kid in fragment[1]:
            if not isinstance(kid, str):
                result *= (1 - beta) * probability(kid) if kid[1] else beta
        return result

    return probability
