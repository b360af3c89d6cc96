"""Penn-style constituents from Universal Dependencies, by head projection.

Each word gathers its dependents' phrases from the inside out: a noun into NP, then PP; a predicate
into a VP for each auxiliary, then S, then SBAR. The rules follow the Penn Treebank's guidelines.
"""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from treegraft_parser.representations.phrases import Phrase
from treegraft_shared.dependency_form import ROOT
from treegraft_shared.sentences import Word

_BY_UPOS = {"ADJ": "ADJP", "ADV": "ADVP", "ADP": "PP", "INTJ": "INTJ", "PART": "ADVP"}
_BARE = frozenset("det case mark cc aux cop punct fixed flat goeswith amod nummod compound".split())
_SUBJECTS = frozenset({"nsubj", "csubj", "expl"})
_OF_CLAUSE = frozenset({*_SUBJECTS, "cop", "aux", "mark"})
_BEFORE_NOUN = frozenset("det amod compound nummod nmod advmod goeswith dep acl".split())
_IN_WORD = frozenset("flat fixed goeswith compound nummod".split())
_AFTER_NOUN = frozenset("nmod acl appos amod advmod det nummod case dep list".split())
_AFTER_ADJECTIVE = frozenset("obl nmod xcomp ccomp obj".split())
_BESIDE = frozenset({"conj", "parataxis", "list"})
_FINITE = frozenset({"VBD", "VBP", "VBZ", "MD"})
_CONTROL = frozenset(
    "tell ask urge encourage persuade convince advise teach invite remind order instruct".split()
)
_TIMES = frozenset(
    """today yesterday tomorrow tonight day week weekend month year morning afternoon evening night
    time hour minute summer winter spring autumn monday tuesday wednesday thursday friday saturday
    sunday""".split()
)


@dataclass(slots=True)
class _Part:
    """A phrase, and its head word's relation to the word that gathers it."""

    relation: str
    phrase: Phrase
    word: Word
    is_wh: bool = False


def project(words: Sequence[Word], heads: Sequence[int]) -> Phrase:
    """The constituents of a sentence, given heads in which no arcs cross."""
    dependents: list[list[int]] = [[] for _ in range(len(words) + 1)]
    for number, head in enumerate(heads, 1):
        dependents[head].append(number)
    order = [0]
    for number in order:
        order += dependents[number]
    built: dict[int, list[_Part]] = {}
    for number in order[:0:-1]:
        left = [part for d in dependents[number] if d < number for part in built.pop(d)]
        right = [part for d in dependents[number] if d > number for part in built.pop(d)]
        built[number] = _Projection(words[number - 1], left, right).parts()
    parts = [part for number in dependents[0] for part in built[number]]
    top = next((part.phrase for part in parts if part.relation == "root"), parts[0].phrase)
    inside = [
        p
        for part in parts
        for p in (top.children or [top] if part.phrase is top else [part.phrase])
    ]
    return Phrase(ROOT, [Phrase(top.label if top.children else "X", inside)])


class _Projection:
    """One word's phrase, which grows as it takes the nearest parts from either side."""

    def __init__(self, word: Word, left: list[_Part], right: list[_Part]) -> None:
        self.word = word
        self.relation = word.deprel.partition(":")[0]
        self.left, self.right = left, right
        self.phrase = Phrase(word.xpos or word.upos or "X", word=word)
        self.is_wh = word.xpos[:1] == "W"

    def parts(self) -> list[_Part]:
        """The phrase, between the conjunctions and punctuation that belong to a higher one."""
        before: list[_Part] = []
        after: list[_Part] = []
        while self.left and self.left[0].relation in ("punct", "cc") and self._hoists(self.left[0]):
            before.append(self.left.pop(0))
        while self.right and self.right[-1].relation == "punct":
            after.insert(0, self.right.pop())
        relations = {part.relation for part in self.left + self.right}
        is_verb = self.word.upos in ("VERB", "AUX")
        if self.relation in ("fixed", "flat", "goeswith") or self._is_bare(relations):
            own = _Part(self.relation, self.phrase, self.word, self.is_wh)
            inner = [*self.left, own, *self.right]
            inner = [_Part(self.relation, p.phrase, p.word, p.is_wh) for p in inner]
            return [*before, *inner, *after]
        if is_verb and self.relation not in ("amod", "compound"):
            self._clause(is_verb=True)
        else:
            self._phrase(has_clause=bool(relations & {"cop", "nsubj", "csubj"}))
            if relations & _OF_CLAUSE:
                self._clause(is_verb=False)
        if self.left or self.right:
            label = self.phrase.label if self.phrase.children else "X"
            self._wrap(label, len(self.left), len(self.right), flat=not self.right)
        if before and after and before[-1].word.form + after[0].word.form in ("()", "[]"):
            self.relation = "dep" if self.relation in _BESIDE else self.relation
            self.phrase = Phrase("PRN", [before.pop().phrase, self.phrase, after.pop(0).phrase])
        return [*before, _Part(self.relation, self.phrase, self.word, self.is_wh), *after]

    def _hoists(self, part: _Part) -> bool:
        return part.relation == "punct" or self.relation in ("conj", "root", "parataxis")

    def _is_bare(self, relations: set[str]) -> bool:
        """Whether the word has no phrase of its own, as an article or a lone adjective has none."""
        word = self.word
        if word.deprel == "compound:prt":
            return False
        if word.xpos in ("PRP$", "WP$") or word.lemma == "not":
            return not relations and self.relation != "root"
        if self.relation in ("amod", "nummod"):
            return not relations
        if self.relation == "compound":
            return not relations or word.upos == "NUM"
        return self.relation in _BARE

    def _wrap(self, label: str, left: int = 0, right: int = 0, *, flat: bool = False) -> None:
        """Take so many parts from each side, under a new node or, if ``flat``, the present one."""
        cut = len(self.left) - left
        inner = self.phrase.children if flat and self.phrase.children else [self.phrase]
        taken_left, taken_right = self.left[cut:], self.right[:right]
        del self.left[cut:], self.right[:right]
        self.phrase = Phrase(
            label, [*(p.phrase for p in taken_left), *inner, *(p.phrase for p in taken_right)]
        )

    @staticmethod
    def _run(parts: Sequence[_Part], relations: Container[str]) -> int:
        """How many parts in a row have these relations, with punctuation between them."""
        count = 0
        for place, part in enumerate(parts, 1):
            if part.relation in relations:
                count = place
            elif part.relation not in ("punct", "cc"):
                break
        return count

    def _phrase(self, *, has_clause: bool) -> None:
        word = self.word
        label = _BY_UPOS.get(word.upos, "LST" if word.xpos == "LS" else "NP")
        relations = {part.relation for part in self.left}
        if word.deprel == "compound:prt":
            label = "PRT"
        elif self.relation == "nummod":
            label = "QP"
        elif self.relation in ("compound", "amod"):
            label = "NML" if label == "NP" and self.relation == "compound" else "ADJP"
        elif "det" in relations or self.relation in ("nsubj", "obj", "iobj"):
            label = "NP"
        if label in ("ADJP", "ADVP", "PP", "INTJ", "PRT"):
            self._modifier_phrase(label, has_clause)
        else:
            self._noun_phrase(label, has_clause)
        self._coordinate_phrases(has_case=False)
        if label == "NP" and (after := self._run(self.right, ("nmod", "acl", "appos", "dep"))):
            self._wrap(label, 0, after)
        if cases := self._run(self.left[::-1], ("case",)):
            self._wrap("PP", cases)
            while self.left and self.left[-1].relation == "advmod" and not has_clause:
                self.left[-1].phrase = _without_phrase(self.left[-1].phrase)
                self._wrap("PP", 1, flat=True)
            self._coordinate_phrases(has_case=True)
        is_time = word.lemma.lower() in _TIMES and self.relation in ("obl", "nmod")
        self.phrase.is_temporal = is_time and self.phrase.label == "NP"

    def _noun_phrase(self, label: str, has_clause: bool) -> None:
        left = self._run(self.left[::-1], _BEFORE_NOUN)
        while has_clause and left and self.left[-left].relation in ("advmod", "punct"):
            left -= 1
        taken = self.left[len(self.left) - left :]
        for part in taken:
            if part.relation in ("advmod", "nmod", "dep") and part.word.deprel != "nmod:poss":
                part.phrase = _without_phrase(part.phrase)
        self.is_wh = self.is_wh or any(part.is_wh for part in taken)
        right = self._run(self.right, _IN_WORD)
        conjuncts = [part for part in self.right if part.relation == "conj"]
        if conjuncts and not right and self.right[0].relation != "nmod":
            # Single nouns are joined in one flat phrase: (NP the cats and dogs).
            reach = self._run(self.right, ("conj",))
            is_single = all(_is_one_word(part.phrase, "NN") for part in conjuncts)
            if reach and is_single and self.word.xpos[:2] == "NN":
                right = reach
                for part in self.right[:reach]:
                    part.phrase = _without_phrase(part.phrase)
        right += bool(self.right[right:]) and self.right[right].word.xpos == "POS"
        self._wrap(label, left, right)
        if after := self._run(self.right, _AFTER_NOUN - {"advmod"} if has_clause else _AFTER_NOUN):
            self._wrap(label, 0, after, flat=label == "QP")

    def _modifier_phrase(self, label: str, has_clause: bool) -> None:
        left = self._run(self.left[::-1], ("advmod", "obl", "nmod", "compound", "amod"))
        while has_clause and left and not _is_degree(self.left[-left]):
            left -= 1
        for part in self.left[len(self.left) - left :]:
            self.is_wh = self.is_wh or part.is_wh
            if part.relation != "obl" or self.relation == "amod":
                part.phrase = _without_phrase(part.phrase)
        right = self._run(self.right, _AFTER_ADJECTIVE | _IN_WORD)
        compares = right and self.right[0].phrase.children[:1]
        if compares and compares[0].word and compares[0].word.form in ("than", "as"):
            self._wrap(label, left)
            left = 0
        self._wrap(label, left, right)

    def _coordinate_phrases(self, *, has_case: bool) -> None:
        reach = 0
        for place, part in enumerate(self.right, 1):
            label = part.phrase.label
            if part.relation == "conj" and label[0] not in "SV" and (has_case or label != "PP"):
                reach = place
            elif part.relation not in ("punct", "cc"):
                break
        if reach:
            label = self.phrase.label
            taken = [part for part in self.right[:reach] if part.relation == "conj"]
            is_single = all(
                _is_one_word(p) for p in (self.phrase, *(part.phrase for part in taken))
            )
            is_flat = is_single and label in ("ADJP", "ADVP", "NML", "QP")
            if any(part.phrase.label != label for part in taken) and not is_flat:
                label = label if label in ("NML", "QP") else "UCP"
            for part in taken if is_flat else ():
                part.phrase = _without_phrase(part.phrase)
            left = bool(self.left) and self.left[-1].word.deprel == "cc:preconj"
            self._wrap(label, left, reach, flat=is_flat)

    def _clause(self, *, is_verb: bool) -> None:
        if any(part.relation == "cop" for part in self.right):
            self._fronted_predicate()
            return
        verbs = [part.word for part in self.left if part.relation in ("aux", "cop")]
        subject = max((n for n, p in enumerate(self.left) if p.relation in _SUBJECTS), default=-1)
        first_verb = verbs[0] if verbs else self.word
        is_finite = first_verb.xpos in _FINITE or "VerbForm=Fin" in first_verb.feats
        has_verb = is_verb
        if is_verb:
            self._join_small_clause()
            self._wrap("VP", 0, self._inside_verb_phrase())
            self._coordinate_verbs(self.word)
        while found := [
            place
            for place, part in enumerate(self.left)
            if place > subject and (part.relation in ("aux", "cop") or part.word.xpos == "TO")
        ]:
            verb = self.left[found[-1]].word
            self._wrap(
                "VP", len(self.left) - found[-1], 0 if has_verb else self._inside_verb_phrase()
            )
            has_verb = True
            self._coordinate_verbs(verb)
        if has_verb:
            self._coordinate_verbs(None)
        self._sentence(subject, is_finite=is_finite, has_verb=has_verb)

    def _inside_verb_phrase(self) -> int:
        count = 0
        for place, part in enumerate(self.right, 1):
            if part.relation in _BESIDE:
                break
            count = count if part.relation in ("punct", "cc") else place
        return count

    def _join_small_clause(self) -> None:
        """*want him to go*: the object is the subject of the clause after it."""
        for place, (first, second) in enumerate(zip(self.right, self.right[1:], strict=False)):
            is_pair = first.relation in ("obj", "iobj") and second.relation == "xcomp"
            if is_pair and self.word.lemma not in _CONTROL:
                rest = second.phrase.children if second.phrase.label == "S" else [second.phrase]
                second.phrase = Phrase("S", [first.phrase, *rest])
                del self.right[place]
                return

    def _coordinate_verbs(self, verb: Word | None) -> None:
        """Join the conjoined VPs whose first verb has the form of this one, or else all."""
        reach = 0
        for place, part in enumerate(self.right, 1):
            if part.relation == "conj" and part.phrase.label == "VP":
                tag = part.phrase.children[0].label
                if verb and tag != verb.xpos and not {tag, verb.xpos} <= _FINITE:
                    break
                reach = place
            elif part.relation not in ("punct", "cc"):
                break
        if reach:
            self._wrap("VP", 0, reach)

    def _sentence(self, subject: int, *, is_finite: bool, has_verb: bool) -> None:
        left = self.left
        marks = [n for n, part in enumerate(left) if part.relation == "mark"]
        asking = [n for n, part in enumerate(left) if part.is_wh and (n <= subject or subject < 0)]
        opener = max([*marks, *asking[:1]], default=-1)
        is_inverted = any(part.relation in ("aux", "cop") for part in left[: max(subject, 0)])
        is_main = self.relation in ("root", "parataxis")
        self.is_wh = False
        stays_verb_phrase = self.relation == "conj" or (
            self.relation == "acl" and self.phrase.children[0].label != "TO" and not is_finite
        )
        if subject < 0 and opener < 0 and stays_verb_phrase and has_verb:
            self._wrap("VP", len(left), flat=True)
            return
        is_question = is_inverted or (is_main and bool(asking) and not marks)
        inner = len(left) - opener - 1
        if not has_verb and subject < 0:
            self._wrap(self.phrase.label, inner, flat=True)
        else:
            self._wrap(
                "SQ" if is_question else "S", inner, 0 if has_verb else self._inside_verb_phrase()
            )
        if not (is_main and opener >= 0):
            self._coordinate_clauses(("S", "SQ") if opener >= 0 else None)
        if opener >= 0:
            first = left[opener]
            if first.is_wh and first.relation != "mark":
                first.phrase = _as_wh(first.phrase)
            is_gerund = self.word.xpos == "VBG" and not is_finite and subject < 0
            is_gerund &= bool(marks) and first.word.form.lower() != "while"
            label = "PP" if is_gerund else "SBARQ" if is_question else "SBAR"
            self._wrap(label, len(left))
            self._coordinate_clauses(None)
        elif is_finite and self.relation in ("acl", "ccomp") and not is_question:
            self._wrap("SBAR")

    def _coordinate_clauses(self, labels: Container[str] | None) -> None:
        reach = 0
        for place, part in enumerate(self.right, 1):
            if part.relation in _BESIDE:
                if labels and part.phrase.label not in labels:
                    break
                reach = place
        if reach:
            self._wrap("SBAR" if self.phrase.label == "SBAR" else "S", 0, reach)

    def _fronted_predicate(self) -> None:
        """*What is it?*, *who he is*, *Here is your key*."""
        copula = next(n for n, part in enumerate(self.right) if part.relation == "cop")
        stop = self._inside_verb_phrase()
        stop = max(stop, copula + 1)
        phrases = [part.phrase for part in self.right[:stop]]
        is_inverted = not any(part.relation in _SUBJECTS for part in self.right[:copula])
        if not self.is_wh:
            self.right[copula].phrase = Phrase("VP", [phrases[copula]])
            self._wrap("SINV" if is_inverted else "S", len(self.left), stop)
        else:
            if not is_inverted:
                phrases[copula:] = [Phrase("VP", phrases[copula:])]
            clause = Phrase("SQ" if is_inverted else "S", phrases)
            self.right[:stop] = [_Part("cop", clause, self.word)]
            self.phrase = _as_wh(self.phrase)
            self._wrap("SBARQ" if self.relation == "root" else "SBAR", len(self.left), 1)
        self.is_wh = False
        self._coordinate_clauses(None)


def _is_one_word(phrase: Phrase, tag: str = "") -> bool:
    return len(phrase.children) == 1 and bool(
        phrase.children[0].word and phrase.children[0].label.startswith(tag)
    )


def _without_phrase(phrase: Phrase) -> Phrase:
    return phrase.children[0] if _is_one_word(phrase) else phrase


_OF_THE_CLAUSE = frozenset(
    "not also still always never often now just already sometimes usually probably then".split()
)


def _is_degree(part: _Part) -> bool:
    return part.relation != "punct" and (part.word.lemma or part.word.form) not in _OF_THE_CLAUSE


def _as_wh(phrase: Phrase) -> Phrase:
    if phrase.label in ("NP", "ADVP", "ADJP", "PP"):
        phrase.label = "WH" + phrase.label
        if phrase.label == "WHPP" and phrase.children[-1].label == "NP":
            phrase.children[-1].label = "WHNP"
    return phrase
