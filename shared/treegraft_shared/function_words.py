"""The English words that carry grammar rather than topic. UNKing keeps them and hides the rest."""

import unicodedata
from collections.abc import Container

UNK = "UNK"

_BY_KIND = {
    "determiners and quantifiers": """a an the this that these those some any no each every either
        neither all both half another other others such same own much many more most few fewer
        little less least several enough lot lots one ones two first last next whole certain""",
    "pronouns": """i me my mine myself you your yours yourself yourselves he him his himself she
        her hers herself it its itself we us our ours ourselves they them their theirs themselves
        oneself someone somebody something anyone anybody anything everyone everybody everything
        nobody nothing none""",
    "question words": """who whom whose which what when where why how whoever whichever whatever
        whenever wherever whereby""",
    "prepositions and particles": """aboard about above according across after against along
        alongside amid among amongst around as at away back before behind below beneath beside
        besides between beyond by concerning despite down due during except for from in inside
        instead into like near of off on onto opposite out outside over past per regarding round
        since through throughout till to toward towards under underneath unlike until up upon
        versus via with within without""",
    "conjunctions": """and or but nor so yet although though because if unless whether while whilst
        whereas than once lest""",
    "auxiliaries, modals and light verbs": """be am is are was were been being have has had having
        do does did done doing will would shall should can cannot could may might must ought need
        needs used going get gets got gotten getting make makes made making let lets seem seems
        seemed become becomes became""",
    "clitics": "not n't nt 's s 'm m 're 've ve 'll ll 'd d ca wo sha ai gon na",
    "linking adverbs": """also too however therefore thus hence moreover furthermore nevertheless
        nonetheless otherwise meanwhile anyway consequently accordingly additionally finally
        firstly secondly lastly afterwards then else indeed namely etc etc. e.g. i.e.""",
    "adverbs of degree, time, place and stance": """very quite rather almost nearly hardly barely
        only just even really especially mainly mostly somewhat well again ago already always ever
        never often sometimes usually seldom rarely still soon later now anymore suddenly here there
        everywhere somewhere anywhere nowhere somehow together apart further maybe perhaps probably
        actually apparently obviously certainly yes please""",
}

FUNCTION_WORDS = frozenset(word for words in _BY_KIND.values() for word in words.split())
"""In lower case, and split as Universal Dependencies splits them: *don't* is *do* and *n't*."""

NAME_TAGS = frozenset({"PROPN", "NNP", "NNPS"})


def masked(form: str, tag: str = "", kept: Container[str] = FUNCTION_WORDS) -> str:
    """A function word in lower case, punctuation as it is, and UNK for names and all else.

    >>> masked("The"), masked("dog"), masked("May", "PROPN"), masked("?!")
    ('the', 'UNK', 'UNK', '?!')
    """
    word = form.lower().replace("’", "'")
    if word in kept and tag not in NAME_TAGS:
        return word
    is_punctuation = all(unicodedata.category(c)[0] == "P" or c == "`" for c in form)
    return form if is_punctuation else UNK
