"""How often discovery finds a planted construction, and how often it reports what is not there.

Sentences of the English Web Treebank are dealt at random to writers, three prompts and two levels.
The sampler is left out: windows alone are tested, which takes a second a trial.
"""

from benchmarks.studies.transfer import DATA
from tests.inducer.transfer import classes

from treegraft.terminal import table

PLANTS = (classes.comma_before_that, classes.subject_dropped)
FIRST_SEED, TRIALS = 100, 10
SIZES = ((3, 40, 25), (2, 40, 25), (3, 20, 25), (2, 10, 50))
"""L1s, writers of each, and sentences of each writer."""
DECOYS = {
    "15% of one prompt of one L1": (2, {"rate": classes.in_one_prompt_of_german}),
    "15% of all beginners, most in one L1": (
        1,
        {"rate": classes.in_all_beginners, "level_of": classes.mostly_german_beginners},
    ),
    "Nothing": (4, {}),
}


def trials(pool, count, **settings):
    """For each trial, whether each reported pattern is the planted construction."""
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        plant = PLANTS[seed % len(PLANTS)]
        reported, _ = classes.discover(classes.texts(seed, pool=pool, plant=plant, **settings))
        yield [classes.shows(fragment, plant, pool) for *_, fragment in reported]


def main():
    pool, rows = classes.real_sentences(DATA), []
    for l1s, writers, each in SIZES:
        groups = [(l1, writers) for l1 in ("de", "es", "fr")[:l1s]]
        rate = classes.in_three_percent_of_german
        runs = trials(pool, TRIALS, writers=groups, each=each, rate=rate)
        found = sum(sum(planted) == sum(planted[:3]) == 1 for planted in runs)
        rows.append((l1s, writers, writers * each, f"{found} of {TRIALS}"))
    table(("L1s", "Writers of each", "Sentences of each", "In the top three, once"), rows)
    rows = []
    for name, (rounds, settings) in DECOYS.items():
        runs = list(trials(pool, rounds * TRIALS, **settings))
        rows.append((name, f"{sum(map(bool, runs))} of {len(runs)}"))
    table(("Planted in", "Anything reported"), rows)


if __name__ == "__main__":
    main()
