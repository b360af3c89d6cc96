"""From a request to a worksheet: which words get which kinds of item, on which sheets."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, cycle
from string import ascii_uppercase

from treegraft.v1 import exercises_pb2 as pb
from treegraft_generator.entries import SLOTS, Entry
from treegraft_generator.exercises import syllabuses
from treegraft_generator.exercises.checker import Checker, untaught_tags
from treegraft_generator.exercises.composer import WITH_MISTAKES, Composer, Effort, sentences_of
from treegraft_generator.exercises.kinds import INSTRUCTIONS, read_kinds
from treegraft_generator.exercises.mistakes import Errors
from treegraft_generator.exercises.pairs import Pairs, read_pairs
from treegraft_generator.exercises.practice import practised_words, sentence_options
from treegraft_generator.exercises.reading import Reader, inflections
from treegraft_generator.exercises.supply import SURE_SCORE, Practised, Supply
from treegraft_generator.exercises.typos import doubt
from treegraft_generator.patterns.library import error_patterns, find_pattern
from treegraft_generator.requests import MAX_INCLUDED
from treegraft_shared.calls import Call
from treegraft_shared.errors import FailedPrecondition, InvalidArgument
from treegraft_shared.languages import l1_name

DEFAULT_ITEMS = 10
MAX_ITEMS = 1000  # over all sheets
# With more words than this, each kind of item finds one that suits it among fewer sentences.
_MANY_WORDS = 12


class Planner:
    """A checked request, with all that is needed to write its items."""

    def __init__(self, request: pb.CreateWorksheetRequest, call: Call) -> None:
        self._request, self._call = request, call
        options = request.sentences
        self.kinds = read_kinds(request.kinds)
        self._versions = request.versions or 1
        if not 1 <= self._versions <= len(ascii_uppercase) or options.count < 0:
            raise InvalidArgument(
                "Ask for 1 to 26 versions, and for a count that is not negative.", "BAD_COUNT"
            )
        syllabus = syllabuses.load(call, options.syllabus) if options.syllabus else pb.Syllabus()
        self._l1s = syllabuses.l1_codes(request.l1s or syllabus.l1s)
        options = sentence_options(request, syllabus)
        self.writer = writer = call.node.servicer("generator").writer(options, call)
        self._rng = random.Random(writer.seed)
        self.notes: list[str] = []
        self.missing: list[str] = []

        if len(options.include) > MAX_INCLUDED:
            raise InvalidArgument(
                f"At most {MAX_INCLUDED} words can be in every sentence. Practise them instead.",
                "REQUEST_TOO_LARGE",
            )
        include = [writer.target(word) for word in dict.fromkeys(options.include)]
        self._excluded = {
            entry.headword.lower() for entry in syllabuses.entries_of(options.exclude)
        }
        self._asked = practised_words(request, syllabus, writer) or [
            Practised(target.text, target) for target in include[:1]
        ]
        self.words = [word for word in self._asked if self._is_allowed(word)]
        targets = [word.target for word in self.words if word.target] + include
        writer.allow(targets)
        entries = [target.term.entry for target in targets]
        shown = {form for entry in entries for form in _forms(entry, options.exact_forms)}
        self.checker = Checker(
            writer.model.judge,
            writer.vocabulary,
            writer.safety,
            frozenset(shown),
            untaught_tags(writer.limits.untaught),
            writer.model.thesaurus,
        )
        self._pattern = find_pattern(call, options.pattern) if options.pattern else None
        self._supply = Supply(
            writer, include, self._pattern, self._rng, sparing=len(self.words) > _MANY_WORDS
        )
        pairs = read_pairs(request)
        self._rng.shuffle(pairs)
        reader = Reader(writer.model.lexicon, writer.vocabulary, entries)
        self._composer = Composer(self._supply, self.checker, Pairs(pairs, reader), self._rng)
        self._has_pairs = bool(pairs)
        self._patterns = {l1: error_patterns(call, l1) for l1 in self._l1s}

    def worksheet(self) -> pb.Worksheet:
        groups = [[l1] for l1 in self._l1s] if self._request.sheet_per_l1 else []
        groups = groups or [self._l1s]
        count = max(self._request.sentences.count or DEFAULT_ITEMS, len(self.words))
        if count * len(groups) * self._versions > MAX_ITEMS:
            raise InvalidArgument(
                f"That is {count * len(groups) * self._versions:,} items over all sheets, and the"
                f" limit is {MAX_ITEMS:,}. Practise fewer words, or make fewer versions.",
                "TOO_MANY_ITEMS",
            )
        sheets = []
        for l1s in groups:
            for letter in ascii_uppercase[: self._versions]:
                label = [l1_name(l1s[0])] if len(groups) > 1 else []
                label += [letter] if self._versions > 1 else []
                items = self._items(count, l1s)
                sheets.append(pb.Sheet(label=" ".join(label), l1s=l1s, items=items))
        if not any(sheet.items for sheet in sheets):
            reasons = self.notes[:3] or [*self._supply.shortfalls.values()] or [self._no_kind()]
            raise FailedPrecondition(f"No item could be made. {' '.join(reasons)}", "NO_ITEMS")
        return pb.Worksheet(
            sheets=sheets,
            words=[word.word for word in self.words],
            missing_words=self.missing,
            notes=[*self.notes, *self._summary(sheets, count)],
            seed=self.writer.seed,
            model=self.writer.model.name,
        )

    def replacement(
        self, old: pb.Item, sheet: pb.Sheet, kinds: Sequence[str], seen: Sequence[str]
    ) -> pb.Item | None:
        """A new item on an old one's word, with no sentence of the sheet or of `seen`."""
        self._composer.new_sheet([*seen, *(s for item in sheet.items for s in sentences_of(item))])
        practised = next((word for word in self.words if word.word == old.word), Practised())
        errors = next(self._errors([old.l1] if old.l1 in sheet.l1s else sheet.l1s, sheet.l1s))
        tries = (self._item(practised, [k], [k], errors, sheet.l1s, thorough=True) for k in kinds)
        return next(filter(None, tries), None)

    def _items(self, count: int, l1s: list[str]) -> list[pb.Item]:
        """Each word gets an item before any gets a second.

        A word whose good sentences have run out gets no more items while any other has some.
        """
        self._composer.new_sheet()
        made: list[pb.Item] = []
        errors = self._errors(l1s, l1s)
        next_errors = next(errors)
        waiting = self._rng.sample(self.words, len(self.words)) if self._asked else [Practised()]
        scarce: list[Practised] = []
        while (waiting or scarce) and len(made) < count:
            queue = waiting or scarce
            practised = queue.pop(0)
            had = [item.kind for item in made if item.word == practised.word]
            ranked, wanted = self._ranked_kinds(made, had, count, with_errors=bool(next_errors))
            thorough = not had or queue is scarce
            if item := self._item(practised, ranked, wanted, next_errors, l1s, thorough=thorough):
                made.append(item)
                queue.append(practised)
                if item.kind in WITH_MISTAKES:
                    next_errors = next(errors)
            elif not thorough:
                scarce.append(practised)
            elif practised.word and not had:
                self._leave_out(practised, self._supply.shortfalls.get(practised.word, ""))
        self._rng.shuffle(made)
        return sorted(made, key=lambda item: list(INSTRUCTIONS).index(item.kind))

    def _ranked_kinds(
        self, made: list[pb.Item], had: list[str], count: int, *, with_errors: bool
    ) -> tuple[list[str], list[str]]:
        """The kinds to try for a word, and those of them that the sheet still lacks its share of.

        Kinds that few sentences suit well go first, so that they have all the words to choose from.
        """
        choosy = WITH_MISTAKES if with_errors else ("choice",)
        kinds = Counter(item.kind for item in made)
        ranked = self._rng.sample(self.kinds, len(self.kinds))
        ranked.sort(key=lambda kind: (had.count(kind), kind not in choosy, kinds[kind]))
        wanted = [kind for kind in ranked if kinds[kind] < count / len(self.kinds)]
        return sorted(ranked, key=lambda kind: (kind not in wanted, kinds[kind])), wanted

    def _item(
        self,
        practised: Practised,
        kinds: Sequence[str],
        wanted: Sequence[str],
        errors: Errors | None,
        l1s: Sequence[str],
        *,
        thorough: bool,
    ) -> pb.Item | None:
        """An item of the first kind that can be made, with the least effort.

        A word whose sentences allow none of the L1's errors takes another of the `wanted` kinds,
        and so leaves the items with mistakes to words that do.
        """
        self._call.check()
        composer = self._composer

        def best() -> Iterator[pb.Item | None]:
            for kind in wanted:
                if errors and kind in WITH_MISTAKES:
                    yield composer.transfer_item(practised, kind, errors)
                else:
                    yield composer.general_item(practised, kind, l1s, Effort.BEST)
            again = [kind for kind in wanted if kind in WITH_MISTAKES]
            supply = self._supply
            if errors and again and supply.is_worth_more(practised) and supply.draw(practised):
                yield from (composer.transfer_item(practised, kind, errors) for kind in again)

        # Any other kind teaches more than a multiple choice whose wrong choices are absurd.
        choice_last = sorted(kinds, key=lambda kind: kind == "choice")
        efforts = [(kind, Effort.BEST) for kind in kinds]
        efforts += [(kind, Effort.AT_HAND) for kind in choice_last]
        efforts += [(kind, Effort.THOROUGH) for kind in choice_last if thorough]
        then = (composer.general_item(practised, kind, l1s, effort) for kind, effort in efforts)
        return next(filter(None, chain(best(), then)), None)

    def _errors(self, l1s: Sequence[str], all_l1s: Sequence[str]) -> Iterator[Errors | None]:
        """Whose errors the next items draw on: each L1's in turn."""
        alone = len(all_l1s) == 1
        if self._pattern and self._pattern.rewrites:
            return cycle([Errors(all_l1s[0] if alone else "", [self._pattern], alone)])
        known = [Errors(l1, self._patterns[l1], alone) for l1 in l1s if self._patterns.get(l1)]
        return cycle(known or [None])

    def _is_allowed(self, practised: Practised) -> bool:
        target, reason = practised.target, ""
        if target and (category := self.writer.blocked(target)):
            reason = f"The classroom filter blocks it ({category})."
        elif target and target.term.headword.lower() in self._excluded:
            reason = "It is also among the words to exclude."
        elif target:
            reason = doubt(target, self.writer.model)
        if reason:
            self.missing.append(practised.word)
            self.notes.append(f'"{practised.word}" has no item. {reason}')
        return not reason

    def _leave_out(self, practised: Practised, shortfall: str) -> None:
        self.words.remove(practised)
        self.missing.append(practised.word)
        self.notes.append(f'"{practised.word}" has no item. {shortfall or self._no_kind()}')

    def _no_kind(self) -> str:
        return f"No sentence suited {' or '.join(self.kinds)}. Try more kinds, or more words."

    def _summary(self, sheets: list[pb.Sheet], count: int) -> Iterator[str]:
        asked = self._request.sentences.count
        fewest = min(len(sheet.items) for sheet in sheets)
        if asked and asked < fewest:
            yield f"There are {fewest} items, not {asked}, so that every word has one."
        if fewest < min(count, max(asked or DEFAULT_ITEMS, len(self.words))):
            yield f"The words and vocabulary gave only {fewest} items. Allow more words for more."
        made = {item.kind for sheet in sheets for item in sheet.items}
        if fewest >= len(self.kinds) and (absent := [k for k in self.kinds if k not in made]):
            yield f"No sentence suited these kinds of item: {', '.join(absent)}."
        unseen = [w.word for w in self.words if w.target and not w.target.term.is_known]
        if unseen:
            yield (
                f"The model has never seen: {', '.join(unseen)}. Read those items, since their"
                " sentences are borrowed from other words."
            )
        items = (item for sheet in sheets for item in sheet.items if item.word not in unseen)
        scores = ((item.word, self._supply.score(item.sentence, item.word)) for item in items)
        if doubtful := dict.fromkeys(word for word, score in scores if score < SURE_SCORE):
            yield f"The model is unsure of its sentences for: {', '.join(doubtful)}. Read those."
        for l1 in self._l1s:
            if not self._patterns[l1]:
                name = l1_name(l1)
                yield f"No typical mistakes are known for {name}, so it gets general exercises."
        if self._has_pairs and not any(
            item.kind == "translate" and item.answers for sheet in sheets for item in sheet.items
        ):
            yield (
                "None of the school's translations was used. One needs the kind translate, a"
                " practised word, no untaught word, and the language of the whole class."
            )
        if unknown := self.writer.vocabulary.unknown:
            more = f" and {len(unknown) - 10} more" * (len(unknown) > 10)
            yield f"The model does not know these allowed words: {', '.join(unknown[:10])}{more}."


def _forms(entry: Entry, exact: bool) -> frozenset[str]:
    """The forms that practising an entry allows. A phrase allows those of its words."""
    words = [word for word in entry.words if word not in SLOTS]
    if exact:
        return frozenset(word.lower() for word in (*words, *entry.forms))
    return frozenset(form for word in words for form in inflections(entry, word))
