"""Adding a corpus: reading its files into batches, sharing their parsing, and publishing it.

The batches wait in the operation's work folder. They are cut before any is parsed, so the corpus
is the same whatever the number of workers, and a retried worker skips those that are done.
"""

import json
import os
from collections.abc import Callable, Iterator
from typing import IO

from google.longrunning.operations_proto_pb2 import Operation

from treegraft.v1 import parser_pb2 as pb
from treegraft_parser.engines import load_engine
from treegraft_parser.intake import Entry, Intake
from treegraft_parser.parsing import batches, parse_entries
from treegraft_parser.passages import MAX_PASSAGE_CHARACTERS, MAX_WORD_CHARACTERS
from treegraft_parser.shards import ShardWriter, text_table
from treegraft_shared.artifacts import Artifact
from treegraft_shared.corpora import KIND, Corpus, pack_table, sentence_table, unpack_table
from treegraft_shared.errors import Aborted, Cancelled, FailedPrecondition
from treegraft_shared.jobs import Job
from treegraft_shared.json_form import to_json
from treegraft_shared.tables import column_key

_BATCHES_FOR_A_WORKER = 4
"""A worker takes about as long to start as to parse this many."""
_PUBLISH_ATTEMPTS = 8


class _WorkFolder:
    def __init__(self, job: Job, operation: str) -> None:
        self._store = job.store
        self._prefix = f"work/{(job.operations.state(operation) or {}).get('folder')}"

    def put(self, part: str, number: int, data: bytes) -> None:
        self._store.put(f"{self._prefix}/{part}/{number}", data, durable=False)

    def get(self, part: str, number: int) -> bytes | None:
        return self._store.get(f"{self._prefix}/{part}/{number}")

    def texts(self, number: int) -> list[Entry]:
        data = self.get("texts", number)
        if data is None:
            # The import has ended, and no text of it may stay behind.
            self._store.delete_below(self._prefix)
            raise Cancelled("The import that these texts belong to has ended.")
        return [Entry("", columns, layout=layout) for columns, layout in json.loads(data)]


def add_corpus(
    request: pb.AddCorpusRequest, job: Job, start_share: Callable[[pb.ParseShare], Operation]
) -> tuple[Artifact, pb.IntakeSummary]:
    earlier = job.catalogue.find(KIND, request.name) if request.append else None
    stored = Corpus(earlier) if earlier else None

    def files() -> Iterator[tuple[str, IO[bytes]]]:
        for name, path in job.uploads():
            with path.open("rb") as stream:
                yield name, stream

    intake, folder = Intake(files, request.options), _WorkFolder(job, job.operation)
    summary = intake.report.summary
    count = unparsed = 0
    job.progress("Reading")
    for batch in batches(intake.corpus_texts((t for _, t in stored.texts()) if stored else ())):
        for entry in batch:
            entry.columns["corpus"] = entry.columns["corpus"] or request.name
        folder.put("texts", count, json.dumps([(e.columns, e.layout) for e in batch]).encode())
        if batch[0].sentences is None:
            unparsed += 1
        else:
            table = sentence_table(entry.sentences or [] for entry in batch)
            folder.put("sentences", count, pack_table(table))
        count += 1
        job.progress("Reading", texts=summary.texts)
    if earlier and summary.duplicates and not summary.texts:
        return earlier, summary
    intake.check_any()

    parser = request.parser or (stored.parser if stored else "")
    workers = min(request.workers or job.settings.workers, unparsed // _BATCHES_FOR_A_WORKER) or 1
    shares = [
        pb.ParseShare(operation=job.operation, parser=parser, first=n, step=workers, batches=count)
        for n in range(workers if unparsed else 0)
    ]
    if len(shares) > 1:
        done = job.wait_all([start_share(share) for share in shares], pb.ParseShare, "Parsing")
    else:
        done = [parse_share(share, job) for share in shares]
    if cuts := sum(share.cuts for share in done):
        intake.report.note(
            f"Sentences were split in {cuts:,} places, at the limit of "
            f"{MAX_PASSAGE_CHARACTERS:,} characters, or {MAX_WORD_CHARACTERS} for a word."
        )
    parsers = {share.parser for share in done}
    for _ in range(_PUBLISH_ATTEMPTS - 1):
        try:
            return _publish(request, job, folder, count, parsers), summary
        except Aborted:
            job.check()
    return _publish(request, job, folder, count, parsers), summary


def parse_share(share: pb.ParseShare, job: Job) -> pb.ParseShare:
    folder = _WorkFolder(job, share.operation)
    numbers = range(share.first, share.batches, share.step)
    job.progress("Parsing", 0, len(numbers))
    # Otherwise Stanza's torch would take every core in every worker.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    response = pb.ParseShare(parser=load_engine(share.parser).identity)
    for done, number in enumerate(numbers, 1):
        if folder.get("sentences", number) is None:
            parsed = list(parse_entries(folder.texts(number), share.parser))
            folder.put("cuts", number, b"%d" % sum(text.cuts for text in parsed))
            folder.put("sentences", number, pack_table(sentence_table(p.sentences for p in parsed)))
        response.cuts += int(folder.get("cuts", number) or 0)
        folder.texts(number)
        job.progress("Parsing", done, len(numbers))
    return response


def _publish(
    request: pb.AddCorpusRequest, job: Job, folder: _WorkFolder, count: int, parsers: set[str]
) -> Artifact:
    """Write the new texts after those that the name has by now."""
    earlier = job.catalogue.find(KIND, request.name) if request.append else None
    parsers = (parsers | {earlier.facts["parser"] if earlier else ""}) - {""}
    if len(parsers) > 1:
        raise FailedPrecondition(
            f"A corpus has one parser, but this one would have {' and '.join(sorted(parsers))}. "
            "Leave out --engine, or add the texts under another name.",
            "PARSER_MISMATCH",
        )
    spellings = {column_key(name): name for name in earlier.facts["columns"]} if earlier else {}
    with job.catalogue.draft(KIND, request.name) as draft:
        writer = ShardWriter(draft)
        if earlier:
            writer.copy(Corpus(earlier))
        for number in range(count):
            job.progress("Storing", number, count)
            texts = text_table([entry.columns for entry in folder.texts(number)])
            names = [spellings.get(column_key(name), name) for name in texts.column_names]
            writer.add(
                texts.rename_columns(names), unpack_table(folder.get("sentences", number) or b"")
            )
        options = json.loads(to_json(request.options))
        # A filter may name a writer, whom `forget` must be able to erase.
        options.pop("where", None)
        return draft.publish(
            settings=options,
            facts=writer.facts(min(parsers, default="")),
            new=earlier is None,
            replaces=earlier.version if earlier else "",
        )
