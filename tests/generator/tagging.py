"""Tokens for tests, written as form/xpos or form/xpos/lemma."""

from treegraft_generator.tokens import Token

UPOS = {
    "NNP": "PROPN",
    "NN": "NOUN",
    "VB": "VERB",
    "MD": "AUX",
    "JJ": "ADJ",
    "RB": "ADV",
    "PRP": "PRON",
    "WP": "PRON",
    "DT": "DET",
    "IN": "ADP",
    "RP": "ADP",
    "CC": "CCONJ",
    "CD": "NUM",
    "TO": "PART",
    "POS": "PART",
}


def tagged(text):
    tokens = []
    for piece in text.split():
        form, xpos, lemma = [*piece.split("/"), "", ""][:3]
        upos = next((upos for start, upos in UPOS.items() if xpos.startswith(start)), "")
        upos = upos or ("X" if form[-1].isalnum() else "PUNCT")
        tokens.append(Token(form, lemma or form, upos, xpos))
    return tokens
