"""The parser service, from Python."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from treegraft.arguments import Paths, listed, listed_paths
from treegraft.connection import (
    Connection,
    file_chunks,
    new_request_id,
    pages,
    read_file,
)
from treegraft.v1 import parser_pb2 as pb
from treegraft.v1.common_pb2 import Artifact
from treegraft.v1.parser_pb2_grpc import ParserServiceStub
from treegraft_shared.errors import InvalidArgument


def named_files(paths: Paths) -> list[tuple[str, Path]]:
    """Each file, with folders walked, after the name that it is sent under.

    A name has only the folders that tell the files apart, since a folder may give the L1.
    """
    given = [Path(path) for path in listed_paths(paths)]
    if not given:
        raise InvalidArgument("Name at least one file.", "NO_FILES")
    whole = [Path(os.path.abspath(path)) for path in given]
    base = os.path.commonpath([path.parent for path in whole])
    files = []
    for typed, path in zip(given, whole, strict=True):
        inside = _walk(path) if path.is_dir() else [Path()]
        if not inside:
            raise InvalidArgument(f"The folder {typed} has no files.", "NO_FILES")
        for each in inside:
            name = (path / each).relative_to(base).as_posix()
            files.append((os.fsencode(name).decode(errors="replace"), typed / each))
    return files


def _walk(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise InvalidArgument(f"Cannot read {error.filename}: {error.strerror}.", "UNREADABLE")

    found = []
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        above = {path.resolve() for path in (Path(parent), *Path(parent).parents)}
        folders[:] = [f for f in folders if f[0] != "." and Path(parent, f).resolve() not in above]
        found += [Path(parent, name).relative_to(folder) for name in names]
    return sorted(found, key=Path.as_posix)


def input_files(paths: Paths) -> list[pb.InputFile]:
    """Files and folders as a request carries them. "-" is standard input."""
    return [
        pb.InputFile(name="stdin", data=sys.stdin.buffer.read())
        if str(path) == "-"
        else pb.InputFile(name=name, data=read_file(path))
        for name, path in named_files(paths)
    ]


def _options(options: dict[str, Any]) -> pb.IntakeOptions:
    return pb.IntakeOptions(where=listed(options.pop("where", None)), **options)


class ParserApi(Connection):
    """`options` are the fields of IntakeOptions, such as `l1_column` and `where`."""

    @cached_property
    def parser(self) -> ParserServiceStub:
        return ParserServiceStub(self.channel)

    def add_corpus(
        self,
        name: str,
        paths: Paths,
        *,
        append: bool = False,
        engine: str = "",
        workers: int = 0,
        **options: Any,
    ) -> pb.AddCorpusResponse:
        """Upload files or folders, and wait until they are parsed and stored."""
        files = named_files(paths)
        first = pb.AddCorpusRequest(
            name=name,
            options=_options(options),
            parser=engine,
            append=append,
            workers=workers,
            request_id=new_request_id(),
        )

        def requests() -> Iterator[pb.AddCorpusRequest]:
            yield first
            yield from (pb.AddCorpusRequest(chunk=chunk) for chunk in file_chunks(files))

        return self.wait(self.parser.AddCorpus(requests()), pb.AddCorpusResponse)

    def list_corpora(self) -> list[pb.Corpus]:
        return list(pages(self.parser.ListCorpora, pb.ListCorporaRequest(), "corpora"))

    def get_corpus(self, name: str) -> pb.Corpus:
        return self.parser.GetCorpus(pb.GetCorpusRequest(name=name))

    def list_texts(
        self, corpus: str, *, where: str | Iterable[str] = ()
    ) -> Iterator[pb.CorpusText]:
        request = pb.ListTextsRequest(corpus=corpus, where=listed(where), page_size=500)
        return pages(self.parser.ListTexts, request, "texts")

    def export_corpus(
        self, name: str, *, where: str | Iterable[str] = (), views: Sequence[pb.ViewSpec] = ()
    ) -> Iterator[pb.ParsedText]:
        request = pb.ExportCorpusRequest(name=name, where=listed(where), views=views)
        return iter(self.parser.ExportCorpus(request))

    def delete_corpus(self, name: str) -> pb.DeleteCorpusResponse:
        return self.parser.DeleteCorpus(pb.DeleteCorpusRequest(name=name))

    def forget_author(self, corpus: str, author: str) -> pb.ForgetAuthorResponse:
        """Erase one writer's texts from every version of a corpus."""
        request = pb.ForgetAuthorRequest(name=corpus, author=author)
        return self.wait(self.parser.ForgetAuthor(request), pb.ForgetAuthorResponse)

    def create_view(self, corpus: str, view: pb.ViewSpec) -> pb.CreateViewResponse:
        """Make a view of a corpus, and cache it in the store."""
        request = pb.CreateViewRequest(corpus=corpus, view=view)
        return self.wait(self.parser.CreateView(request), pb.CreateViewResponse)

    def learn_splits(
        self,
        name: str,
        corpora: str | Iterable[str],
        *,
        where: str | Iterable[str] = (),
        rounds: int = 0,
        max_trees: int = 0,
        seed: int = 0,
    ) -> Artifact:
        request = pb.TrainSplitsRequest(
            name=name,
            corpora=listed(corpora),
            where=listed(where),
            rounds=rounds,
            max_trees=max_trees,
            seed=seed,
        )
        return self.wait(self.parser.TrainSplits(request), Artifact)

    def parse(
        self, texts: str | Iterable[str], *, engine: str = "", layout: str = "", **view: Any
    ) -> list[pb.ParsedText]:
        """Each text's sentences. With fields of ViewSpec, each sentence has a tree in `trees`."""
        views = [pb.ViewSpec(**view)] if view else []
        request = pb.ParseTextsRequest(
            texts=listed(texts), parser=engine, layout=layout, views=views
        )
        return list(self.parser.ParseTexts(request).texts)

    def parse_files(
        self, paths: Paths, *, engine: str = "", views: Sequence[pb.ViewSpec] = (), **options: Any
    ) -> Iterator[pb.ParseFilesResponse]:
        """The texts as they are parsed, and last the summary."""
        request = pb.ParseFilesRequest(
            files=input_files(paths), options=_options(options), parser=engine, views=views
        )
        return iter(self.parser.ParseFiles(request))

    def read_texts(self, paths: Paths, **options: Any) -> pb.ReadTextsResponse:
        """The texts of files or folders, unparsed."""
        request = pb.ReadTextsRequest(files=input_files(paths), options=_options(options))
        return self.parser.ReadTexts(request)
