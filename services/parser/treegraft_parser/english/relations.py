"""Rearranging spaCy's English dependencies (the ClearNLP scheme) into Universal Dependencies.

ClearNLP lets prepositions and copulas head their phrases and chains conjuncts. UD makes content
words the heads. Each function here removes one such difference, in place, and follows the
guidelines as the UD English Web Treebank applies them.
"""

from treegraft_parser.english.nodes import Node
from treegraft_parser.english.punctuation import attach_punctuation

BE = frozenset("be am is are was were been being 's 'm 're s m r ai".split())
FINITE_TAGS = frozenset({"VBD", "VBP", "VBZ", "MD"})
NOMINAL_TAGS = frozenset("NN NNS NNP NNPS PRP CD DT WP WDT $ ADD FW NFP SYM XX PRP$".split())
SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass", "nsubj:outer", "expl")

_PLACES = frozenset(
    """here there where how when why home away back out in up down off on over around outside
    inside upstairs downstairs abroad nearby near close far everywhere somewhere anywhere nowhere
    ahead behind together alone apart today tomorrow yesterday tonight ago early late well
    below above underway wherever""".split()
)
_REPORTING = frozenset(
    """say says said saying tell tells told ask asks asked reply replies replied answer answered
    add adds added think thinks thought shout shouts shouted cry cries cried explain explains
    explained write writes wrote whisper whispered exclaim exclaimed yell yelled call called
    scream screamed wonder wondered announce announced note noted report reported""".split()
)
_ADDRESSING = frozenset(
    """tell tells told telling ask asks asked asking teach teaches taught teaching remind reminds
    reminded inform informed promise promised warn warned assure assured convince convinced
    persuade persuaded advise advised allow allows allowed urge urged""".split()
)
_FIXED = {
    tuple(expression.split()): label
    for label, expressions in {
        "cc": "as well as",
        "case": "because of, such as, instead of, due to, prior to, according to, as for, as of",
        "mark": "so that, in order, as if, as though, in case",
        "advmod": "as well, of course, kind of, sort of, more than, less than, up to",
        "": "each other, one another, rather than",
    }.items()
    for expression in expressions.split(", ")
}
_FIXED_STARTS = frozenset(expression[0] for expression in _FIXED)
_NEVER_PASSIVE = frozenset("been got gotten had come become happened arrived died fallen".split())
_NAME_PARTS = frozenset(
    """new north south east west united great national international american street st. road avenue
    park city island river lake mount bay beach hotel school college university center centre
    station airport hospital bank company group inc. corp. day eve war house hall club department
    service""".split()
)
_TITLES = frozenset("mr mr. mrs mrs. ms ms. miss dr dr. president professor prof. sir".split())
_RENAMED = {
    "ROOT": "root",
    "acomp": "xcomp",
    "attr": "xcomp",
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dative": "iobj",
    "dobj": "obj",
    "intj": "discourse",
    "meta": "dep",
    "neg": "advmod",
    "nsubjpass": "nsubj:pass",
    "oprd": "xcomp",
    "pobj": "obl",
    "poss": "nmod:poss",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "relcl": "acl:relcl",
}


def convert(nodes: list[Node]) -> None:
    """Turn the tree of ``nodes``, whose words are in lower case, into UD."""
    for node in reversed(nodes[0].top_down()):
        if node.children and node.index:
            _raise_object_of_preposition(node)
    for node in nodes[1:]:
        if node.label == "auxpass" and node.word in ("'s", "s"):
            _read_as_has(node)
        elif node.label == "prep" and not node.children:
            _join_stranded_preposition(node)
        elif node.children:
            _raise_currency(node)
            if node.label == "ccomp":
                _split_small_clause(node)
    for node in reversed(nodes[0].top_down()):
        if node.label == "ccomp" and node.index < node.head.index:
            _put_first_clause_on_top(node)
    for node in nodes[1:]:
        if node.word in BE and node.children and node.tag.startswith("VB"):
            _raise_predicate(node)
    for node in nodes[0].top_down():
        if node.label == "conj":
            _flatten_coordination(node)
    for node in nodes[1:]:
        if node.label == "cc":
            _attach_conjunction(node)
        elif node.tag == "NNP" and node.children:
            _flatten_name(nodes, node)
        if node.word in _FIXED_STARTS:
            _join_fixed_expression(nodes, node)
    labels = [_label(node) for node in nodes[1:]]
    for node, label in zip(nodes[1:], labels, strict=True):
        node.label = label
    attach_punctuation(nodes)


def _raise_object_of_preposition(preposition: Node) -> None:
    """*in the house*: the noun becomes the head. It is labelled ``pp`` until its role is known."""
    complement = preposition.child("pobj") or preposition.child("pcomp")
    is_phrase = preposition.label in ("prep", "agent", "dative", "pcomp")
    if complement is None and preposition.tag in ("IN", "TO") and is_phrase:
        complement = preposition.child("pp", "pp-clause") or preposition.child("amod", "advmod")
        if complement is not None and complement.index < preposition.index:
            return
    if complement is None or preposition.tag[:2] == "NN":
        return
    if preposition.tag[:2] == "VB" and not is_phrase:
        return
    is_clause = complement.label == "pp-clause" or (
        complement.label == "pcomp" and complement.tag[:2] in ("VB", "MD")
    )
    if preposition.label == "agent":
        preposition.label = "pp-clause" if is_clause else "obl:agent"
    elif is_phrase and preposition.label != "pcomp":
        preposition.label = "pp-clause" if is_clause else "pp"
    complement.promote("mark" if is_clause else "case")


def _read_as_has(auxiliary: Node) -> None:
    """*He's been*, *she's got*, *it's taken a day*: no passive, though spaCy reads *is*."""
    verb = auxiliary.head
    if verb.word in _NEVER_PASSIVE or verb.child("dobj") or verb.has_word("auxpass", ("been",)):
        auxiliary.label = "aux"
        if not verb.child("auxpass") and (subject := verb.child("nsubjpass")):
            subject.label = "nsubj"


def _join_stranded_preposition(preposition: Node) -> None:
    """*Where are you from?*: the question word is the preposition's object."""
    clause = preposition.head
    first = clause.children[0]
    if first.word == "where" and first.label == "advmod" and first.index < clause.index:
        preposition.attach(first, "case")
        first.label = "pp"


def _raise_currency(amount: Node) -> None:
    """*$ 5*: the sign is the head."""
    for child in amount.children:
        if child.tag == "$" and amount.tag == "CD":
            child.promote("nummod")
            for part in list(child.children):
                if part.tag == "CD" and part.label == "compound":
                    part.attach(amount)
            return


def _is_finite(verb: Node) -> bool:
    return verb.tag in FINITE_TAGS or any(
        child.label in ("aux", "auxpass") and child.tag in FINITE_TAGS for child in verb.children
    )


def _split_small_clause(clause: Node) -> None:
    """*want him to go*, *make her happy*: the lower subject is the upper verb's object."""
    subject = clause.child("nsubj", "nsubjpass")
    verb = clause.head
    if subject is None or _is_finite(clause) or clause.child("mark"):
        return
    if verb.tag[:2] != "VB" or verb.index > subject.index or verb.child("dobj"):
        return
    if verb.word not in BE and (verb.word not in _REPORTING or clause.has_word("aux", ("to",))):
        subject.attach(verb, "dobj")
        clause.label = "xcomp"


def _put_first_clause_on_top(first: Node) -> None:
    """Clauses that stand side by side hang from the first; ClearNLP hangs them from the last."""
    last = first.head
    has_clause = any(c.label == "ccomp" and c.index > last.index for c in last.children)
    if last.word in _REPORTING and not last.child("dobj", "xcomp") and not has_clause:
        return
    earlier = [child for child in last.children if child.index < first.index]
    if any(child.label in SUBJECTS for child in earlier):
        return
    joined = any(c.label == "cc" and first.index < c.index < last.index for c in last.children)
    first.promote("conj" if joined else "parataxis", inherit=False)
    for child in earlier:
        child.attach(first, "parataxis" if child.label == "ccomp" else None)
    for child in list(last.children):
        if child.label == "parataxis" and child.index > last.index:
            child.attach(first)


def _raise_predicate(verb: Node) -> None:
    """*is happy*, *is at home*: the predicate becomes the head, and *be* its copula."""
    if verb.label in ("aux", "auxpass"):
        return
    if verb.child("expl"):
        if (subject := verb.child("attr")) is not None:
            subject.label = "nsubj"
        return
    predicate = _find_predicate(verb)
    if predicate is None:
        return
    is_clause = predicate.label in ("ccomp", "xcomp", "advcl") and predicate.tag[:2] in ("VB", "MD")
    if is_clause and (subject := verb.child("nsubj")) is not None:
        subject.label = "nsubj:outer"
    for child in verb.children:
        # Left to their new head's tag, these would be taken for modifiers of a noun.
        if child is not predicate:
            child.label = _OF_CLAUSE.get(child.label, child.label)
            if child.label == "attr" and not verb.child(*SUBJECTS):
                child.label = "nsubj"
    predicate.promote("cop")
    _mark_extraposition(predicate)


_OF_CLAUSE = {"pp": "obl", "pp-clause": "advcl", "npadvmod": "obl:unmarked"}


def _find_predicate(verb: Node) -> Node | None:
    named = [c for c in verb.children if c.label in ("acomp", "attr", "oprd", "dobj")]
    if named:
        if len(named) > 1 and named[0].index > verb.index and not verb.child(*SUBJECTS):
            return named[1]
        return named[0]
    after = [child for child in verb.children if child.index > verb.index]
    for child in verb.children:
        if child.label == "advmod" and child.word in ("where", "how") and not after:
            return child
    for child in after:
        if child.label in ("pp", "pp-clause", "ccomp", "xcomp"):
            return child
        if child.label in ("advmod", "prt", "npadvmod", "prep") and child.word in _PLACES:
            return child
    for child in verb.children:
        if child.label == "pp" or (child.label == "advmod" and child.word in _PLACES):
            return child
    for child in after:
        if child.label in ("npadvmod", "advcl") and not child.has_word("mark", ("if",)):
            return child
    return None


def _mark_extraposition(predicate: Node) -> None:
    """*It is hard to say*: the clause is the subject, and *it* only holds its place."""
    subject = predicate.child("nsubj")
    clause = predicate.child("xcomp", "ccomp")
    if predicate.tag[:2] not in ("JJ", "NN"):
        return
    if subject and clause and subject.word == "it" and clause.index > predicate.index:
        subject.label, clause.label = "expl", "csubj"


def _flatten_coordination(conjunct: Node) -> None:
    """Every conjunct depends on the first."""
    previous = conjunct.head
    if previous.label == "conj" and (not previous.child("cop") or conjunct.tag[:2] == "VB"):
        conjunct.attach(previous.head)


def _attach_conjunction(conjunction: Node) -> None:
    """*and* belongs to the conjunct after it."""
    head = conjunction.head
    if conjunction.index < head.index:
        return
    sisters = head.children + (head.head.children if head.label == "conj" else [])
    following = [s for s in sisters if s.label == "conj" and s.index > conjunction.index]
    if following:
        conjunction.attach(min(following, key=lambda conjunct: conjunct.index))


def _flatten_name(nodes: list[Node], last: Node) -> None:
    """*Mary Jackson* has no head, so its first word stands for it. *the Hudson River* has one."""
    first = last
    while (before := nodes[first.index - 1]).tag == "NNP" and before.label == "compound":
        if before.word in _TITLES or before.head.index > last.index:
            break
        first = before
    if first is last or last.label == "compound" or last.index - first.index > 2:
        return
    parts = nodes[first.index : last.index + 1]
    if last.child("det") or any(part.word in _NAME_PARTS for part in parts):
        return
    for part in parts[:-1]:
        part.attach(last, "flat")
    first.promote("flat")


def _join_fixed_expression(nodes: list[Node], first: Node) -> None:
    """*because of*, *as well as*: the first word heads the rest."""
    for length in (3, 2):
        parts = nodes[first.index : first.index + length]
        words = tuple(part.word for part in parts)
        if words in _FIXED:
            break
    else:
        return
    if first.label == "fixed":
        return
    outer = [part for part in parts if part.head not in parts]
    top, label = outer[-1], _FIXED[words]
    if words == ("in", "order") or words == ("in", "case"):
        clause = top.child("acl", "relcl", "ccomp")
        if clause is None:
            return
        top.label = "advcl"
        clause.promote("mark", inherit=False)
    elif words[0] in ("kind", "sort", "more", "less", "up"):
        if top.label not in ("advmod", "quantmod") and top.head.tag != "CD":
            return
    elif words[0] in ("due", "prior", "instead") and (noun := first.child("pp", "pp-clause")):
        label = "mark" if noun.label == "pp-clause" else "case"
        if first.child("cop") or first.head.index == 0:
            return
        first.label = noun.label
        noun.promote(label)
        top = first
    elif label in ("case", "mark") and not any(p.label in ("case", "mark") for p in outer):
        return
    if label == "case" and top.label == "mark" and first.label != "case":
        label = "mark"
    if any(part.head not in parts and part.head is not top.head for part in parts):
        return
    if top.head.index == 0:
        label = top.label
    first.attach(top.head, label or top.label)
    for part in parts[1:]:
        part.attach(first, "fixed")
    for part in parts[1:]:
        for child in list(part.children):
            child.attach(first)


def _label(node: Node) -> str:
    """The UD relation of a word that has reached its place."""
    label, head, tag = node.label, node.head, node.tag
    if head.index == 0:
        return "root"
    of_noun = head.tag in NOMINAL_TAGS
    match label:
        case "pp" | "pcomp" | "prep" | "agent":
            if tag[:2] == "VB" and not node.child("case"):
                return "acl" if of_noun else "advcl"
            if label != "pp" and node.word in _PLACES:
                return "advmod"
            is_partitive = head.tag[:2] == "JJ" and head.word in _QUANTIFIERS
            return "nmod" if of_noun or is_partitive else "obl"
        case "pp-clause":
            return "acl" if of_noun else "advcl"
        case "npadvmod":
            if tag == "NNP" and head.tag[:2] in ("VB", "UH") and not node.word.endswith("day"):
                return "vocative" if node.word not in _MONTHS else "obl:unmarked"
            return "nmod:unmarked" if of_noun else "obl:unmarked"
        case "aux" if tag == "TO":
            return "mark"
        case "neg" if tag == "DT":
            return "det"
        case "nmod" | "compound":
            if node.word in _TITLES and head.tag == "NNP":
                return "nmod:desc"
            if tag[:2] == "JJ":
                return "amod"
            return "nummod" if tag == "CD" and head.tag != "CD" else "compound"
        case "amod" if tag[:2] == "NN":
            return "compound"
        case "quantmod" if tag in ("CD", "DT"):
            return "compound" if tag == "CD" else "det"
        case "nummod" if node.index > head.index and head.tag != "$":
            return "nmod:unmarked"
        case "dobj" if head.word in _ADDRESSING and head.child("ccomp", "xcomp"):
            return "iobj"
        case "relcl" | "acl" if not of_noun and head.tag[:2] != "JJ":
            return "advcl:relcl" if label == "relcl" else "advcl"
        case "relcl" if node.has_word("aux", ("to",)):
            return "acl"
        case "ccomp" if head.tag[:2] == "NN" and not head.child("cop"):
            return "acl"
        case "xcomp" if head.tag[:2] == "NN":
            return "advcl" if head.child("cop") else "acl"
        case "advmod" if node.word == "at" and head.word in ("all", "least", "most", "first"):
            return "case"
        case "advmod" if tag == "UH":
            return "discourse"
        case "advmod" if node.child("case") and tag in NOMINAL_TAGS:
            return "obl"
        case "cc" if tag in ("SYM", "HYPH") and node.word != "/":
            return "punct"
        case "dep" | "meta" if tag == "LS":
            return "discourse"
        case "dep" if tag[:2] == "VB":
            return "parataxis"
        case "dep" | "meta" if tag in _PUNCTUATION_TAGS:
            return "punct"
        case "punct" if tag == "UH" or (tag == "NFP" and node.word[0] in ":;=^"):
            return "discourse"
        case "punct" if node.word[0].isalnum():
            return "dep"
    return _RENAMED.get(label, label)


_QUANTIFIERS = frozenset("many much most more few several less".split())
_MONTHS = frozenset(
    "january february march april may june july august september october november december".split()
)
_PUNCTUATION_TAGS = frozenset(", . : `` '' -LRB- -RRB- HYPH NFP".split())
