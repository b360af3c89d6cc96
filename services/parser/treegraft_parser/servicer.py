"""treegraft.v1.ParserService. Each method imports what it needs, since the engines are slow to."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from google.longrunning.operations_proto_pb2 import Operation

from treegraft.v1 import parser_pb2 as pb
from treegraft.v1.common_pb2 import Artifact as ArtifactMessage
from treegraft_shared.artifacts import Artifact
from treegraft_shared.calls import Call
from treegraft_shared.errors import AlreadyExists, InvalidArgument
from treegraft_shared.jobs import Job
from treegraft_shared.names import check_name
from treegraft_shared.paging import MAX_SIZE, page

if TYPE_CHECKING:
    from treegraft_parser.intake import Intake

KIND = "corpora"
MAX_WORKERS = 256
MAX_VIEWS = 16
MAX_REQUEST_TEXTS = 10_000

_WORDS_WITHOUT_A_WORKER = 300_000
_EXPORTED_AT_ONCE = 200


class ParserServicer:
    def warm(self, call: Call) -> None:
        """Fetch the default model if it is missing, and load all that a request may need."""
        views = [pb.ViewSpec(representation="bps")]
        self.ParseTexts(pb.ParseTextsRequest(texts=["It works."], views=views), call)

    def AddCorpus(self, requests: Iterator[pb.AddCorpusRequest], call: Call) -> Operation:
        first = next(requests, pb.AddCorpusRequest())
        if earlier := call.earlier(first.request_id):
            return earlier
        if call.catalogue.find(KIND, check_name(first.name)) and not first.append:
            raise AlreadyExists(
                f'There is a corpus "{first.name}" already. Add to it with --append, or choose '
                "another name.",
                "NAME_TAKEN",
            )
        if not 0 <= first.workers <= MAX_WORKERS:
            raise InvalidArgument(f"workers is {first.workers}. Choose from 0 to {MAX_WORKERS}.")
        call.stage(each.chunk for each in chain([first], requests) if each.HasField("chunk"))
        first.ClearField("chunk")
        return call.start(self.add_corpus, first)

    def add_corpus(self, request: pb.AddCorpusRequest, job: Job) -> pb.AddCorpusResponse:
        from treegraft_parser.importing import add_corpus

        artifact, summary = add_corpus(
            request, job, lambda share: job.start(self.parse_share, share)
        )
        return pb.AddCorpusResponse(corpus=_corpus(artifact), summary=summary)

    def parse_share(self, request: pb.ParseShare, job: Job) -> pb.ParseShare:
        from treegraft_parser.importing import parse_share

        return parse_share(request, job)

    def ListCorpora(self, request: pb.ListCorporaRequest, call: Call) -> pb.ListCorporaResponse:
        found, token = page(
            lambda after: call.catalogue.all(KIND, after=after),
            lambda artifact: artifact.name,
            request.page_size,
            request.page_token,
        )
        return pb.ListCorporaResponse(corpora=map(_corpus, found), next_page_token=token)

    def GetCorpus(self, request: pb.GetCorpusRequest, call: Call) -> pb.Corpus:
        return _corpus(call.catalogue.open(KIND, request.name))

    def ListTexts(self, request: pb.ListTextsRequest, call: Call) -> pb.ListTextsResponse:
        from treegraft_parser.parsing import describe
        from treegraft_shared.corpora import open_corpus

        corpus = open_corpus(call.catalogue, request.corpus)
        rows = corpus.select(request.where)

        def rows_after(key: str) -> list[int]:
            if key and not (key.isascii() and key.isdigit() and len(key) < 12):
                raise InvalidArgument("page_token is not one that this list gave.", "BAD_PAGE")
            return list(rows[rows > int(key or -1)][: MAX_SIZE + 1])

        found, token = page(rows_after, str, request.page_size, request.page_token)
        response = pb.ListTextsResponse(next_page_token=token)
        for _, columns in corpus.texts(found):
            describe(response.texts.add(), columns)
        return response

    def DeleteCorpus(self, request: pb.DeleteCorpusRequest, call: Call) -> pb.DeleteCorpusResponse:
        return pb.DeleteCorpusResponse(dependents=call.catalogue.delete(KIND, request.name))

    def ForgetAuthor(self, request: pb.ForgetAuthorRequest, call: Call) -> Operation:
        call.catalogue.open(KIND, check_name(request.name))
        if not request.author.strip():
            raise InvalidArgument("Name the writer to erase with --author.")
        return call.start(self.forget_author, request)

    def forget_author(self, request: pb.ForgetAuthorRequest, job: Job) -> pb.ForgetAuthorResponse:
        from treegraft_parser.forgetting import forget_author

        return forget_author(request.name, request.author, job)

    def CreateView(self, request: pb.CreateViewRequest, call: Call) -> Operation:
        corpus = call.catalogue.open(KIND, request.corpus)
        pinned = pb.CreateViewRequest(
            corpus=corpus.pinned, view=request.view, request_id=request.request_id
        )
        if corpus.facts["words"] > _WORDS_WITHOUT_A_WORKER:
            return call.start(self.create_view, pinned)
        operation = Operation(done=True)
        operation.response.Pack(self.create_view(pinned, call))
        return operation

    def create_view(self, request: pb.CreateViewRequest, call: Call) -> pb.CreateViewResponse:
        from treegraft_parser.stored_views import corpus_view, view_response
        from treegraft_shared.corpora import open_corpus

        return view_response(
            corpus_view(open_corpus(call.catalogue, request.corpus), request.view, call)
        )

    def ExportCorpus(self, request: pb.ExportCorpusRequest, call: Call) -> Iterator[pb.ParsedText]:
        from treegraft_parser.engines.base import Parsed
        from treegraft_parser.parsing import describe, parsed_texts
        from treegraft_parser.stored_views import corpus_view
        from treegraft_shared.corpora import open_corpus

        corpus = open_corpus(call.catalogue, request.name)
        rows = corpus.select(request.where)
        views = [corpus_view(corpus, spec, call) for spec in _limited(request.views)]
        texts, documents = corpus.texts(rows), corpus.documents(rows)
        for start in range(0, len(rows), _EXPORTED_AT_ONCE):
            some = rows[start : start + _EXPORTED_AT_ONCE]
            parsed = [Parsed(document, 0) for document in islice(documents, len(some))]
            for message in parsed_texts(parsed, views, some.tolist()):
                describe(message, next(texts)[1])
                yield message

    def TrainSplits(self, request: pb.TrainSplitsRequest, call: Call) -> Operation:
        check_name(request.name)
        if not request.corpora or not 0 <= request.rounds <= 5 or request.max_trees < 0:
            raise InvalidArgument("Name a corpus, from 1 to 5 rounds, and a max_trees above 0.")
        for name in request.corpora:
            call.catalogue.open(KIND, name)
        return call.start(self.train_splits, request)

    def train_splits(self, request: pb.TrainSplitsRequest, job: Job) -> ArtifactMessage:
        from treegraft_parser.splits.learning import learn_splits

        return learn_splits(request, job).message()

    def ParseTexts(self, request: pb.ParseTextsRequest, call: Call) -> pb.ParseTextsResponse:
        from treegraft_parser.engines import load_engine
        from treegraft_parser.intake.reading import read_layout, text_problem
        from treegraft_parser.parsing import parsed_texts
        from treegraft_parser.stored_views import views_of_texts

        if len(request.texts) > MAX_REQUEST_TEXTS:
            raise InvalidArgument(
                f"A request may have {MAX_REQUEST_TEXTS:,} texts. Send them in parts.",
                "TOO_MANY_TEXTS",
            )
        layout, engine = read_layout(request.layout) or "prose", load_engine(request.parser)
        errors = [text_problem(text) for text in request.texts]
        texts = ("" if error else text for text, error in zip(request.texts, errors, strict=True))
        documents = []
        for document in engine.parse_counting_cuts(texts, layout):
            call.check()
            documents.append(document)
        views = views_of_texts(documents, _limited(request.views), call)
        messages = parsed_texts(documents, () if request.packed else views)
        for message, error in zip(messages, errors, strict=True):
            message.error = error
        packed = [view.to_bytes() for view in views if request.packed]
        return pb.ParseTextsResponse(texts=messages, parser=engine.identity, packed_views=packed)

    def ParseFiles(
        self, request: pb.ParseFilesRequest, call: Call
    ) -> Iterator[pb.ParseFilesResponse]:
        from treegraft_parser.intake.reading import text_problem
        from treegraft_parser.parsing import batches, describe, parse_entries, parsed_texts
        from treegraft_parser.representations.viewing import checked, counts_words
        from treegraft_parser.stored_views import views_of_texts

        intake = _intake(request.files, request.options)
        is_one_batch = any([counts_words(checked(spec)) for spec in _limited(request.views)])  # noqa: C419
        entries = intake.every_text()
        opening = list(islice(entries, 2))
        if (
            len(opening) == 1
            and not opening[0].sentences
            and (error := text_problem(opening[0].text))
        ):
            raise InvalidArgument(f"{opening[0].place}: {error}", "NO_TEXTS")
        entries = chain(opening, entries)
        for batch in [list(entries)] if is_one_batch else batches(entries):
            errors = ["" if entry.sentences else text_problem(entry.text) for entry in batch]
            for entry, error in zip(batch, errors, strict=True):
                entry.sentences = [] if error else entry.sentences
            documents = list(parse_entries(batch, request.parser))
            messages = parsed_texts(documents, views_of_texts(documents, request.views, call))
            for message, entry, error in zip(messages, batch, errors, strict=True):
                describe(message, entry.columns)
                message.error = error
                yield pb.ParseFilesResponse(texts=[message])
        yield pb.ParseFilesResponse(summary=intake.report.summary)

    def ReadTexts(self, request: pb.ReadTextsRequest, call: Call) -> pb.ReadTextsResponse:
        from treegraft_parser.parsing import describe

        intake, response = _intake(request.files, request.options), pb.ReadTextsResponse()
        limit, size = call.settings.max_request_mb << 21, 0
        for entry in intake.every_text():
            call.check()
            describe(response.texts.add(), entry.columns)
            size += response.texts[-1].ByteSize()
            if size > limit:
                raise InvalidArgument(
                    f"These files hold more than {limit >> 20} MiB of text. Send them in parts.",
                    "TOO_MANY_TEXTS",
                )
        response.summary.CopyFrom(intake.report.summary)
        return response


def _limited(views: Sequence[pb.ViewSpec]) -> Sequence[pb.ViewSpec]:
    if len(views) > MAX_VIEWS:
        raise InvalidArgument(f"A request may ask for {MAX_VIEWS} views.", "BAD_VIEW")
    return views


def _intake(files: Iterable[pb.InputFile], options: pb.IntakeOptions) -> "Intake":
    from treegraft_parser.intake import Intake

    return Intake(lambda: ((f.name or "The file", io.BytesIO(f.data)) for f in files), options)


def _corpus(artifact: Artifact) -> pb.Corpus:
    facts = artifact.facts
    shown = ("parser", "texts", "sentences", "words", "authors", "l1s", "columns")
    return pb.Corpus(
        name=artifact.name,
        version=artifact.version,
        create_time=artifact.message().create_time,
        **{name: facts[name] for name in shown},
    )
