"""How often each starter pattern occurs in the public corpora. Rewrites the rates that ship.

Every pattern is sought in the texts of its own L1s, and in COREFL's native English as a control.
"""

import json
from collections import Counter

from benchmarks.studies.transfer import corpus, study_store

from treegraft import Treegraft
from treegraft.terminal import table
from treegraft_generator.patterns.library import RATES, starter_patterns
from treegraft_shared.patterns import find_patterns

CORPORA = {
    "COREFL": "corefl",
    "PELIC": "pelic",
    "CEFR-ASAG": "cefr-asag",
    "ZAEBUC": "zaebuc",
    "ESLSpok": "ud-eslspok",
}
LEAST_SENTENCES = 150


def main():
    patterns = list(starter_patterns().values())
    sentences, matches = Counter(), Counter()
    with Treegraft(store=study_store()) as tg:
        for title, name in CORPORA.items():
            stored = corpus(tg, name)
            l1s = stored.column("l1")
            for row, sentence in stored.sentences():
                sentences[l1s[row], title] += 1
                own = [p for p in patterns if l1s[row] in (*p.l1s, "en")]
                found = {match.pattern.name for match in find_patterns(own, sentence)}
                matches.update((each, l1s[row], title) for each in found)
    rates = {
        pattern.name: [
            [l1, title, matches[pattern.name, l1, title], count]
            for (l1, title), count in sorted(sentences.items())
            if l1 in (*pattern.l1s, "en") and count >= LEAST_SENTENCES
        ]
        for pattern in patterns
    }
    lines = [f" {json.dumps(name)}: {json.dumps(rows)}" for name, rows in rates.items()]
    RATES.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    table(
        ("Pattern", "In 1,000 sentences"),
        [
            (name, ", ".join(f"{l1} {1000 * found / count:.1f}" for l1, _, found, count in rows))
            for name, rows in rates.items()
        ],
    )


if __name__ == "__main__":
    main()
