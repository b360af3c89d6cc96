"""Worksheets with every kind of item. The sentences are model-written."""

from treegraft.v1.exercises_pb2 import Choice, Gap, Item, Sheet, Worksheet

# Everything that some format reads as a command.
NASTY = """=1+1 "q" <script>x()</script> &amp; {}~=#* \\n \\ [[1]] ]]> _____ // %50% 雨傘 مظلة 🌂"""


def gapped(kind, marked, **fields):
    """An item whose gap is between bars."""
    before, word, after = marked.split("|")
    text, gap = before + word + after, Gap(start=len(before), end=len(before + word))
    fields.setdefault("answers", [word])
    fields.setdefault("word", word)
    instruction = {"cloze": "Write the missing word.", "choice": "Choose the right word."}[kind]
    return Item(kind=kind, instruction=instruction, text=text, sentence=text, gap=gap, **fields)


def whole(kind, sentence, **fields):
    instruction = {
        "order": "Put the words in order.",
        "correct": "Correct the sentence.",
        "spot": "Which sentence is wrong?",
        "translate": "Translate the sentence.",
    }[kind]
    fields.setdefault("answers", [sentence])
    return Item(kind=kind, instruction=instruction, sentence=sentence, **fields)


def choices(right, *texts):
    return [Choice(text=t, answer=t == right, feedback=f"About {t}") for t in texts]


def plain_items():
    return [
        gapped("cloze", "Take your |umbrella| with you.", hint="u _ _ _ _ _ _ _"),
        gapped("cloze", "I think |I'll| stay.", hint="I, will", answers=["I'll", "I will"]),
        gapped("choice", "She |is| ten.", choices=choices("is", "has", "is", "does")),
        whole("order", "The cat is on the bed.", tiles=["on", "the", "bed", "is", "cat", "the"]),
        whole(
            "order",
            "We swim today.",
            tiles=["today", "we", "swim"],
            answers=["We swim today.", "Today we swim."],
        ),
        whole(
            "correct",
            "Yes, it's cold.",
            text="Yes, is cold.",
            answers=["Yes, it's cold.", "Yes, it is cold."],
            feedback="English needs a subject.",
            pattern="missing-subject",
        ),
        whole(
            "spot",
            "I agree.",
            answers=["I am agree."],
            choices=choices("I am agree.", "I am here.", "I am agree.", "I am late."),
            feedback="Agree is a verb.",
        ),
        whole("translate", "I like tea.", text="I like tea.", answers=[]),
        whole("translate", "I am cold.", text="Tengo frío."),
    ]


def nasty_items():
    words = NASTY.split()
    return [
        gapped("cloze", f"{NASTY} |word| {NASTY}", hint=NASTY, feedback=NASTY),
        gapped("cloze", f"Say |{NASTY}| now."),
        gapped("cloze", "Say |%50% <b>a&amp;b| now."),
        gapped("cloze", "Say |[html]this| now."),
        gapped(
            "choice", f"🌂 |{NASTY}| now.", choices=choices(NASTY, "%9%a->b", NASTY, "[plain]c")
        ),
        whole("order", f"{NASTY}.", tiles=sorted(words)),
        whole("order", "<i>A</i> & [[2]] 雨傘!", tiles=["雨傘", "&", "<i>A</i>", "[[2]]"]),
        whole("correct", f"{NASTY} is.", text=f"{NASTY} are."),
        whole("spot", "Fine.", answers=[NASTY], choices=choices(NASTY, "Good.", NASTY)),
        whole("translate", NASTY, text=NASTY, answers=[]),
    ]


def worksheet(*sheets, title="Unit 5", name="unit-5", **fields):
    """Each sheet is a list of items."""
    made = Worksheet(name=name, title=title, **fields)
    for label, items in zip("ABC", sheets, strict=False):
        made.sheets.append(Sheet(label=label if len(sheets) > 1 else "", items=items))
        for number, item in enumerate(made.sheets[-1].items):
            item.id = f"{label}{number}"
    return made
