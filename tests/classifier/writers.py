"""Model-written sentence frames, filled at random into essays with planted habits."""

import json
import random
import re

from treegraft_classifier.essays import Essays
from treegraft_shared.sentences import Sentence, Word

NOUNS = {
    "town": "bus market street bridge park school river shop station library".split(),
    "home": "kitchen garden table window chair door lamp bed clock picture".split(),
}
ADJECTIVES = "big small old new quiet busy nice clean dark warm".split()
FRAMES = [
    "The {n} is {a} and the {n} is {a}.",
    "I like the {a} {n} near the {n}.",
    "My friend saw a {a} {n} yesterday.",
    "We often talk about the {n} in the evening.",
    "There was a {a} {n} behind our {n}.",
]
HABITS = {
    "de": ["I think, that the {n} is {a}.", "She says, that we need informations about the {n}."],
    "es": ["Is {a} because the people is in the {n}.", "Is a diferent {n} of my {n}."],
    "fr": ["Indeed, I am here since two years with the {n} !", "What a {a} {n} , in fact !"],
}


def essay(generator, l1, prompt="town", habits=2):
    frames = generator.choices(FRAMES, k=5) + generator.choices(HABITS[l1], k=habits)
    generator.shuffle(frames)
    words = {"{n}": NOUNS[prompt], "{a}": ADJECTIVES}
    return re.sub(r"\{.\}", lambda slot: generator.choice(words[slot[0]]), " ".join(frames))


def rows(authors=8, seed=0):
    """Every author answers both prompts. Levels go with L1s, and prompts do not."""
    generator = random.Random(seed)
    return [
        {
            "id": f"{l1}-{number}-{prompt}",
            "text": essay(generator, l1, prompt),
            "l1": l1,
            "author": f"{l1}-{number}",
            "prompt": prompt,
            "level": level,
            "half": str(number % 2),
        }
        for l1, level in zip(HABITS, ("C1", "A2", "B1"), strict=True)
        for number in range(authors)
        for prompt in NOUNS
    ]


def write_rows(path, texts):
    path.write_text("".join(json.dumps(text) + "\n" for text in texts))
    return path


def split_into_essays(texts):
    """Essays without a parser: a tag is a word's length, and its head is the word before."""
    documents = []
    for text in texts:
        sentences = [[]]
        for token in re.finditer(r"\w+|[^\w\s]", text):
            form, head = token[0], len(sentences[-1])
            tag = f"T{len(form)}"
            sentences[-1].append(Word(form, form, tag, tag, "", head, "dep", *token.span()))
            if form in ".!":
                sentences.append([])
        documents.append([Sentence(words) for words in sentences if words])
    return Essays.from_sentences(texts, documents)
