"""Erasing one writer from every version of a corpus."""

from treegraft.v1.parser_pb2 import ForgetAuthorResponse
from treegraft_parser.shards import ShardWriter
from treegraft_shared.checkpoints import drop_checkpoints
from treegraft_shared.corpora import KIND, Corpus
from treegraft_shared.errors import NotFound
from treegraft_shared.jobs import Job


def forget_author(name: str, author: str, job: Job) -> ForgetAuthorResponse:
    """Each version that holds the writer is replaced, and goes with its views and checkpoints."""
    catalogue, response = job.catalogue, ForgetAuthorResponse()
    seen: set[str] = set()
    dependents: set[str] = set()
    # An append that ends meanwhile adds a version, which may hold the writer too.
    while waiting := [v for v in catalogue.versions(KIND, name)[1] if v not in seen]:
        job.progress("Erasing", len(seen), len(seen) + len(waiting))
        version = waiting[-1]
        seen.add(version)
        corpus = Corpus(catalogue.open(KIND, f"{name}@{version}"))
        # A text with no known writer goes by its id.
        filters = ([f"author={author}"], ["author=", f"id={author}"])
        rows = [row for where in filters for row in corpus.select(where).tolist()]
        if not rows:
            continue
        dependents.update(catalogue.made_from(corpus.artifact.path))
        with catalogue.draft(KIND, name) as draft:
            writer = ShardWriter(draft)
            writer.copy(corpus, without=rows)
            facts = writer.facts(corpus.parser)
            seen.add(
                draft.publish(
                    settings=corpus.artifact.settings, facts=facts, instead_of=version
                ).version
            )
        response.texts = max(response.texts, len(rows))
        response.versions += 1
    # This also removes what an interrupted attempt left, and an append's copy of the old texts.
    removed = [
        v for v in job.store.folders(f"artifacts/{KIND}/{name}") if catalogue.discard(KIND, name, v)
    ]
    for version in removed:
        drop_checkpoints(job.store, f"{KIND}/{name}@{version}")
    if not response.versions and not removed:
        raise NotFound(
            f"No version of {name} has a text by that writer. `treegraft corpus texts {name}` "
            "lists its writers.",
            "UNKNOWN_AUTHOR",
        )
    response.dependents.extend(sorted(dependents))
    return response
