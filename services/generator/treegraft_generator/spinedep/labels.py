"""What a context must know about the rest of its sentence.

SpineDep's independence assumptions fail on whatever reaches further than one arc: agreement,
polarity, gaps, the sequence of tenses, a subject that must suit a distant predicate. Each word's
label carries those facts, so the outcome above chooses them and the outcomes below obey them.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from treegraft_generator.spinedep.tree import BOUND_FORMS, SUBJECTS, Tree, person_of, subject_of
from treegraft_generator.tokens import Token, full_form, is_name

PERSON = "person"
OPEN_CLASSES = frozenset({"NOUN", "VERB", "ADJ"})
AUXILIARIES = frozenset({"aux", "aux:pass", "cop"})

_NEGATIVE = frozenset("not never no nothing nobody none neither nor nowhere hardly without".split())
_POLAR = frozenset(
    """any anything anyone anybody anywhere anymore ever yet either much longer all too also
    already still some something someone somebody somewhere even long far please""".split()
)
_TEMPORAL = frozenset(
    """yesterday tomorrow tonight today ago last next since now soon then just later once before
    lately recently always usually often sometimes every until till again someday""".split()
)
_SOMEBODY = frozenset("someone somebody anyone anybody everyone everybody nobody who".split())
_MARKERS = frozenset({"case", "mark", "cc", "det", "det:predet", "fixed", "compound:prt"})
_COMPLEMENTS = frozenset({"obj", "iobj", "ccomp", "xcomp", "expl"})
_CLAUSES = frozenset({"advcl", "conj", "parataxis", "ccomp", "csubj", "acl", "acl:relcl"})
# Nothing in the grammar ties these clauses to their head: only their meaning does.
_LOOSE = frozenset({"advcl", "conj", "parataxis", "csubj", "acl", "acl:relcl", "dep", "appos"})
_TIME_CLASSES = "noun.time"
_PERSONAL_CLASSES = ("noun.body", "noun.person", "noun.state")
_BY_NUMBER = frozenset("have wear become meet marry gather".split())


class Node(NamedTuple):
    """A word's part in the counts.

    A predicate's dependents split into its *frame*, which is all on its left and its closing
    punctuation, and its *core*, which is the rest. ``link`` is what the two must agree on, and
    ``tense`` is a finer version of it, for verbs that are common enough to afford one.
    """

    label: str  # the relation alone for a function word with no dependents
    link: str = ""
    tense: str = ""
    opening: str = ""  # what a frame's subject and auxiliaries share with any that may replace them
    opening_size: int = 0


def is_leaf(label: str) -> bool:
    return "|" not in label


def deprel_of(label: str) -> str:
    return label.partition("|")[0]


def describe(tree: Tree, classes: Mapping[tuple[str, str], str]) -> list[Node]:
    """Each word's label and, for a predicate, what its frame and its core agree on."""
    return _Description(tree, classes).nodes


@cache
def _traces(token: Token) -> frozenset[str]:
    """What a word makes known to all the contexts above it."""
    if token in BOUND_FORMS:
        return frozenset({"self"})
    if is_name(token):
        return frozenset({token.form})
    if person := person_of(token):
        return frozenset({"let's" if token.form == "'s" else person})
    word = full_form(token)
    if token.xpos.startswith("W"):
        return frozenset({f"wh:{word}"})
    if word in _NEGATIVE:
        return frozenset({"not"})
    if word in _POLAR:
        return frozenset({f"polar:{word}"})
    if word in _TEMPORAL:
        return frozenset({f"time:{word}"})
    if token.xpos in ("JJR", "RBR") or word in ("than", "together", "each", "enough", "so"):
        return frozenset({"degree" if token.xpos in ("JJR", "RBR") else word})
    return frozenset()


class _Description:
    def __init__(self, tree: Tree, classes: Mapping[tuple[str, str], str]) -> None:
        self.tree, self.classes = tree, classes
        self.tokens, self.heads, self.deprels = tree
        self.dependents = tree.dependents()
        self.traces = [_traces(token) for token in self.tokens]
        self._gather(self.dependents[-1][0])
        self.nodes = [self._node(word) for word in range(len(self.tokens))]

    def _gather(self, word: int) -> None:
        for dependent in self.dependents[word]:
            self._gather(dependent)
            if self.traces[dependent]:
                self.traces[word] |= self.traces[dependent]

    def _node(self, word: int) -> Node:
        deprel, dependents = self.deprels[word], self.dependents[word]
        if not dependents and self.tokens[word].upos not in OPEN_CLASSES:
            return Node(deprel)
        predicate = self.tokens[word].upos == "VERB" or self._has(word, AUXILIARIES | SUBJECTS)
        if deprel == "root":
            label = "root|"
        else:
            facts = self._clause(word) if predicate else self._phrase(word)
            label = f"{deprel}|{' '.join([*facts, *sorted(self.traces[word])])}"
        if not predicate or not dependents:
            return Node(label)
        return Node(label, self._link(word), self._tense(word), *self._opening(word))

    def _phrase(self, word: int) -> list[str]:
        """A phrase's function words, the kinds of its other dependents, and what it is *of*."""
        facts = []
        for dependent in self.dependents[word]:
            deprel, token = self.deprels[dependent], self.tokens[dependent]
            if deprel in _MARKERS or token.upos == "PUNCT":
                facts.append(token.lemma)
            elif deprel in ("compound", "conj", "appos", "advmod"):
                facts.append(f"{deprel}={token.lemma}")
            elif deprel == "amod":
                facts.append(f"amod={token.xpos}")
            elif deprel == "nmod":
                facts.append(f"nmod={self._markers(dependent)}/{self._class(dependent)}")
            else:
                facts.append(deprel)
        if self.deprels[word] == "xcomp":
            facts.append(self._subject_class(word))
        return facts

    def _clause(self, word: int) -> list[str]:
        """A clause's markers, tense, subject and complements: a missing complement is a gap."""
        deprel = self.deprels[word]
        subject = subject_of(self.tree, self.dependents, word)
        facts = [self._markers(word), self._auxiliaries(word), self._subject_class(word)]
        if subject >= 0 and self.heads[subject] == word:
            facts.append(f"subject={person_of(self.tokens[subject])}")
        elif self._needs_number(word, self.traces[word]) or self.tokens[word].upos == "NOUN":
            facts.append(self._number(subject))
        for dependent in self.dependents[word]:
            relation, token = self.deprels[dependent], self.tokens[dependent]
            if relation == "punct":
                facts.append(token.form)
            elif deprel in _LOOSE and dependent > word:
                facts.append(f"{relation}={token.lemma}")
            elif relation in _COMPLEMENTS or token.upos == "ADP":
                facts.append(relation if dependent > word else f"fronted-{relation}")
        if deprel in _LOOSE and subject >= 0 and self.tokens[subject].upos == "NOUN":
            facts.append(self.tokens[subject].lemma)
        return facts

    def _link(self, word: int) -> str:
        subject = subject_of(self.tree, self.dependents, word)
        frame = [other for other in self.dependents[word] if other < word]
        core = [other for other in self.dependents[word] if other > word]
        while core and self.deprels[core[-1]] == "punct":
            core.pop()
        traces = frozenset().union(*(self.traces[other] for other in core))
        facts = [self._subject_class(word), self._aspect(word), *sorted(traces)]
        person = person_of(self.tokens[subject]) if subject >= 0 else ""
        if person in traces:
            facts.append(f"subject={person}")
        if self._needs_number(word, traces) or self.tokens[word].upos != "VERB":
            facts.append(self._number(subject))

        # Whatever else stands in front may fill a gap in the core, or bear on its meaning.
        fronted = [other for other in frame if self._is_fronted(other, word)]
        facts += [f"{self.deprels[other]}={self._wording(other)}" for other in fronted]
        bound = self.deprels[word] not in ("root", "xcomp", "ccomp") or bool(fronted)
        if bound or any(trace.startswith("wh:") for trace in self.traces[word] - traces):
            facts += [f"{self.deprels[other]}>{self.tokens[other].lemma}" for other in core]
        elif self.deprels[word] != "root":
            facts += [self.deprels[other] for other in core]

        if any(self._needs_tense(other) for other in core) or any(":" in t for t in traces):
            facts.append(self._tense(word))
        if any(self.deprels[other] in _LOOSE for other in core):
            facts.append(f"subject={person}")
        return " ".join(facts)

    def _opening(self, word: int) -> tuple[str, int]:
        """The run of pronouns, auxiliaries and *not* that opens a main clause, if it has one."""
        size = 0
        for dependent in self.dependents[word]:
            deprel, token = self.deprels[dependent], self.tokens[dependent]
            plain = deprel in AUXILIARIES or deprel in SUBJECTS or token.lemma == "not"
            if dependent > word or not plain or self.dependents[dependent] or token.upos == "NOUN":
                break
            size += 1
        rest = self.dependents[word][size:]
        if self.deprels[word] != "root" or not size:
            return "", 0
        if any(self.deprels[other] in AUXILIARIES | SUBJECTS for other in rest):
            return "", 0
        traces = frozenset().union(*(self.traces[other] for other in rest))
        subject = subject_of(self.tree, self.dependents, word)
        person = person_of(self.tokens[subject]) if subject >= 0 else ""
        facts = [self._subject_class(word), self._aspect(word), self.tokens[word].xpos]
        facts += [self.tokens[rest[-1]].form if rest else "", *sorted(traces)]
        if self._needs_number(word, traces) or self.tokens[word].upos not in ("VERB", "ADJ"):
            facts.append(self._number(subject))
        if self._has(word, frozenset({"cop"})):
            facts.append("cop")
        if person in traces or any(self.deprels[other] in _LOOSE for other in rest):
            facts.append(f"subject={person}")
        if (
            any(self._needs_tense(other) for other in rest)
            or any(":" in trace for trace in traces)
            or any(other < word and self.deprels[other] == "advmod" for other in rest)
            or self.tokens[word].xpos == "VB"
        ):
            facts.append(self._tense(word))
        return " ".join(facts), size

    def _is_fronted(self, dependent: int, word: int) -> bool:
        deprel = self.deprels[dependent]
        if deprel in AUXILIARIES or deprel in ("punct", "mark", "cc", "discourse", "vocative"):
            return False
        if deprel in ("nsubj", "nsubj:pass"):
            return False
        if deprel == "advmod" and self.tokens[word].upos == "VERB":
            return self.tokens[dependent].xpos == "WRB" or bool(self.dependents[dependent])
        return self.tokens[dependent].lemma != "not"

    def _needs_number(self, word: int, traces: frozenset[str]) -> bool:
        """Whether a predicate suits only one subject or only several: *meet*, *have a cold*."""
        if traces & {"self", "together", "each"} or self.tokens[word].lemma in _BY_NUMBER:
            return True
        return any(
            (self.deprels[other] == "xcomp" and self.tokens[other].upos == "NOUN")
            or self._class(other).startswith(_PERSONAL_CLASSES)
            for other in self.dependents[word]
            if other > word
        )

    def _needs_tense(self, dependent: int) -> bool:
        deprel = self.deprels[dependent]
        if deprel in _CLAUSES or deprel == "obl:unmarked":
            return True
        if self._class(dependent).startswith(_TIME_CLASSES):
            return True
        return any(self._needs_tense(other) for other in self.dependents[dependent])

    def _aspect(self, word: int) -> str:
        """The coarse kind of tense within which most cores are interchangeable."""
        token = self.tokens[word]
        has_subject = self._has(word, SUBJECTS)
        if self._has(word, frozenset({"aux:pass"})):
            return "passive"
        if self._has(word, frozenset({"expl"})):
            return "expletive"
        if not has_subject:
            return f"{'imperative' if self.deprels[word] == 'root' else 'bare'}-{token.xpos}"
        if token.xpos == "VBG":
            return "progressive"
        first = self._auxiliaries(word).partition("+")[0]
        return "present" if first in ("VBP", "VBZ", "do", "be") else "simple"

    def _auxiliaries(self, word: int) -> str:
        """The verbs that carry the clause's tense, without their agreement."""
        chain = []
        for dependent in self.dependents[word]:
            token = self.tokens[dependent]
            if self.deprels[dependent] in AUXILIARIES:
                modal = full_form(token) if token.xpos == "MD" else token.lemma
                chain.append(modal + ("-ed" if token.xpos == "VBD" else ""))
        return "+".join(chain) or self.tokens[word].xpos.replace("VBZ", "VBP")

    def _tense(self, word: int) -> str:
        """The auxiliaries, and whether the clause is negative or a question."""
        facts = [self._auxiliaries(word)]
        subject = subject_of(self.tree, self.dependents, word)
        for dependent in self.dependents[word]:
            if dependent < word and "not" in self.traces[dependent]:
                facts.append("never" if self.tokens[dependent].lemma == "never" else "not")
            elif self.tokens[dependent].form == "?":
                # Who is asked matters: "Can I…?" seeks leave, and "Can you…?" a favour.
                facts.append("?" + (person_of(self.tokens[subject]) if subject >= 0 else ""))
        return "/".join(facts)

    def _subject_class(self, word: int) -> str:
        subject = subject_of(self.tree, self.dependents, word)
        if subject < 0:
            return PERSON
        token = self.tokens[subject]
        if token.lemma in _SOMEBODY or person_of(token) not in ("", "they"):
            return PERSON
        kind = self._class(subject)
        return PERSON if kind.startswith("noun.person") else kind

    def _class(self, word: int) -> str:
        token = self.tokens[word]
        return self.classes.get((token.lemma, token.upos), token.lemma)

    def _number(self, subject: int) -> str:
        if subject < 0:
            return "singular"
        token = self.tokens[subject]
        plural = token.xpos in ("NNS", "NNPS") or token.form in ("we", "they", "these", "those")
        return "plural" if plural or self._has(subject, frozenset({"conj"})) else "singular"

    def _markers(self, word: int) -> str:
        dependents = self.dependents[word]
        markers = (other for other in dependents if self.deprels[other] in ("case", "mark", "cc"))
        return "+".join(self.tokens[other].lemma for other in markers)

    def _wording(self, word: int) -> str:
        return f"{self._markers(word)}/{self.tokens[word].lemma}"

    def _has(self, word: int, deprels: frozenset[str]) -> bool:
        return any(self.deprels[dependent] in deprels for dependent in self.dependents[word])
