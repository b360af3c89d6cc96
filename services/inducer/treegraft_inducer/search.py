"""Looking for fragments in corpora: counts by group, examples, concordances and tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from treegraft.v1 import inducer_pb2 as pb
from treegraft_inducer.options import require_corpora
from treegraft_inducer.schedule import check_range
from treegraft_inducer.selection import Selection
from treegraft_inducer.tallies import counts_by_group, counts_by_text
from treegraft_shared.calls import Call
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.fragments import SITE, Fragments
from treegraft_shared.grammars import StoredGrammar
from treegraft_shared.matching import Matcher
from treegraft_shared.trees import Int64Array, offsets
from treegraft_shared.views import View

MAX_COUNTED, MAX_EXAMPLES, MAX_CELLS = 1000, 100, 200_000
MAX_COLUMNS = 16_000
"""About all that a spreadsheet holds."""

_EXAMPLE_TOKENS = 12
"""Examples are the sentences nearest to this length: enough for context, and quick to read."""
_CONCORDANCE_COLUMNS = ("corpus", "id", "l1", "author", "prompt", "level")
_TOO_MANY = "Take the most frequent with --top"


class Search:
    def __init__(
        self, request: pb.FragmentSearch, stored: StoredGrammar | None, call: Call
    ) -> None:
        require_corpora(request.corpora)
        check_range("top", request.top, 0, 2**31 - 1)
        if stored and request.view.ListFields():
            raise InvalidArgument(
                "A grammar brings its own representation and UNKing. Leave those out.",
                "BAD_SETTING",
            )
        if request.fragments:
            self.fragments = Fragments.from_brackets(request.fragments)
        elif stored:
            whole = stored.grammar.fragments
            self.fragments = whole.take(np.arange(len(whole))[: request.top or None])
        else:
            raise InvalidArgument(
                "There is nothing to look for. Give fragments, or a grammar with --grammar.",
                "NO_FRAGMENTS",
            )
        self._texts = Selection(call.catalogue, request.corpora, request.where)
        self._spec, self._call = stored.view if stored else request.view, call

    @cached_property
    def _view(self) -> View:
        return self._texts.view(self._call, self._spec)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.fragments)

    @cached_property
    def _leaves_before(self) -> Int64Array:
        """[node]"""
        return offsets(self._view.trees.sizes == 1)

    def count(self, by: str, examples: int) -> pb.CountFragmentsResponse:
        check_range("examples", examples, 0, MAX_EXAMPLES)
        self._limit(MAX_COUNTED, f"{_TOO_MANY}, or use `treegraft grammar table`")
        names, groups = np.unique(np.array(self._texts.column(by), object), return_inverse=True)
        if len(names) * len(self.fragments) * (1 + examples) > MAX_CELLS:
            raise InvalidArgument(
                f'{len(names):,} values of "{by}" make more than {MAX_CELLS:,} counts and '
                "examples. Ask for fewer, or use `treegraft grammar table`.",
                "TOO_MANY_FRAGMENTS",
            )
        counts, texts_with = counts_by_group(self._matcher, self._view, groups)
        texts = np.bincount(groups).tolist()
        sentences = np.bincount(groups[self._view.rows], minlength=len(names)).tolist()
        response = pb.CountFragmentsResponse()
        for i, line in enumerate(self.fragments.lines()):
            found = response.counts.add(fragment=line, count=int(counts[:, i].sum()))
            found.note = "" if found.count else self._why_absent(i)
            for group, count in enumerate(counts[:, i].tolist()):
                found.groups.add(
                    group=names[group],
                    count=count,
                    texts_with=int(texts_with[group, i]),
                    texts=texts[group],
                    sentences=sentences[group],
                    per_thousand_sentences=1000 * count / max(sentences[group], 1),
                )
        if examples:
            ids, bodies = self._texts.column("id"), self._texts.column("text")
            for node, i, text in self._examples(groups, examples).T.tolist():
                start, end = self._sentence_span(node)
                response.counts[i].groups[groups[text]].examples.add(
                    corpus=self._texts.corpus_of(text).name,
                    text_id=ids[text],
                    sentence=bodies[text][start:end],
                    spans=[
                        pb.FragmentSpan(start=left - start, end=right - start, site=site)
                        for left, right, site in self._spans(node, i)
                    ],
                )
        return response

    def concordance(self) -> Iterator[Sequence[object]]:
        """A header, and a row for each occurrence, in the order of the texts."""
        view, lines = self._view, self.fragments.brackets()
        bodies = self._texts.column("text")
        about = list(zip(*map(self._texts.column, _CONCORDANCE_COLUMNS), strict=True))
        place = "sentence", "start", "end"
        yield "fragment", *_CONCORDANCE_COLUMNS, *place, "left", "match", "right", "marked"
        for nodes, fragments in self._matcher.batches(view.trees):
            trees = view.trees.tree_of(nodes).tolist()
            for node, i, tree in zip(nodes.tolist(), fragments.tolist(), trees, strict=True):
                text = view.rows[tree]
                body, (start, end) = bodies[text], self._span(node)
                first, last = self._span(view.trees.starts[tree])
                marked = " ".join(
                    f"[{site} {body[left:right]}]" if site else body[left:right]
                    for left, right, site in self._spans(node, i)
                )
                context = body[first:start], body[start:end], body[end:last], marked
                tidy = (" ".join(part.split()) for part in context)
                yield lines[i], *about[text], int(view.sentences[tree]) + 1, start, end, *tidy

    def table(self, *, long_form: bool) -> Iterator[Sequence[object]]:
        """A header, and a row for each text: or in long form, for each fragment that it has."""
        if not long_form:
            self._limit(MAX_COLUMNS, f"{_TOO_MANY}, or ask for rows with --long")
        view, lines = self._view, self.fragments.brackets()
        names = [name for name in self._texts.columns if name != "text"]
        tokens = np.diff(self._leaves_before[view.trees.starts])
        lengths = [np.bincount(view.rows, n, len(self._texts)).astype(int) for n in (None, tokens)]
        columns = [*map(self._texts.column, names), *(column.tolist() for column in lengths)]
        ours = ["sentences", "tokens", *(["fragment", "count"] if long_form else lines)]
        yield [*(f"{name} (column)" if name in ours else name for name in names), *ours]
        for first, part in counts_by_text(self._matcher, view, len(self._texts)):
            for row in range(part.shape[0]):
                about = [column[first + row] for column in columns]
                cells = slice(part.indptr[row], part.indptr[row + 1])
                which, counts = part.indices[cells], part.data[cells]
                if long_form:
                    pairs = zip(
                        map(lines.__getitem__, which.tolist()), counts.tolist(), strict=True
                    )
                    # A text with no fragment still counts in a total of texts or tokens.
                    yield from ([*about, *pair] for pair in list(pairs) or [("", 0)])
                else:
                    yield about + np.bincount(which, counts, len(lines)).astype(int).tolist()

    def _limit(self, most: int, remedy: str) -> None:
        if len(self.fragments) > most:
            raise InvalidArgument(
                f"There are {len(self.fragments):,} fragments, and the limit here is {most:,}. "
                f"{remedy}.",
                "TOO_MANY_FRAGMENTS",
            )

    def _examples(self, groups: Int64Array, most: int) -> Int64Array:
        """Columns of (node, fragment, text): the best few of each fragment in each group."""
        trees, rows = self._view.trees, self._view.rows
        oddness = abs(np.diff(self._leaves_before[trees.starts]) - _EXAMPLE_TOKENS)
        kept = np.zeros((3, 0), np.int64)
        for nodes, fragments in self._matcher.batches(trees):
            kept = np.hstack([kept, [nodes, fragments, rows[trees.tree_of(nodes)]]])
            kept = kept[:, np.lexsort([kept[0], oddness[trees.tree_of(kept[0])]])]
            _, firsts = np.unique(kept[1] * len(groups) + kept[2], return_index=True)
            kept = kept[:, np.sort(firsts)]
            cells = kept[1] * len(groups) + groups[kept[2]]
            order = np.argsort(cells, kind="stable")
            ranks = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
            kept = kept[:, order[ranks < most]]
        return kept

    def _span(self, node: int) -> tuple[int, int]:
        """Where a node's words stand in their text."""
        first, end = self._leaves_before[node], node + self._view.trees.sizes[node]
        return int(self._view.starts[first]), int(self._view.ends[self._leaves_before[end] - 1])

    def _sentence_span(self, node: int) -> tuple[int, int]:
        return self._span(int(self._view.trees.starts[self._view.trees.tree_of(node)]))

    def _spans(self, node: int, fragment: int) -> list[tuple[int, int, str]]:
        """Where each of a fragment's leaves stands in the text, with its symbol if it is a site."""
        trees = self._view.trees
        words, sites = self._matcher.covered(trees, node, fragment)
        leaves = [*((word, "") for word in words), *((site, trees.symbol(site)) for site in sites)]
        return [(*self._span(leaf), symbol) for leaf, symbol in sorted(leaves)]

    @cached_property
    def _present(self) -> Int64Array:
        """The fragments' productions that some tree has."""
        return np.unique(self.fragments.productions.encode(self._view.trees).steps)

    def _why_absent(self, fragment: int) -> str:
        steps = self.fragments.take([fragment]).steps
        absent = steps[(steps != SITE) & ~np.isin(steps, self._present)]
        if not len(absent):
            return ""
        (line,) = Fragments.of_productions(self.fragments.productions).take(absent[:1]).lines()
        spec = self._view.spec
        return (
            f"No tree has {line} in the representation {spec.representation} with the UNKing "
            f"{spec.unk}. See such trees with `treegraft parse --to penn`."
        )
