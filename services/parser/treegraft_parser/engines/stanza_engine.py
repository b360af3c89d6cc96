"""Stanza, for any of its languages: dependencies, and constituents where it has a model."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from treegraft_parser.engines.base import Engine
from treegraft_parser.passages import Layout, Passage
from treegraft_shared.brackets import write_brackets
from treegraft_shared.errors import FailedPrecondition, InvalidArgument, Unavailable
from treegraft_shared.folders import cache_folder
from treegraft_shared.sentences import Sentence, Word
from treegraft_shared.trees import TreebankBuilder

_PROCESSORS = ("tokenize", "mwt", "pos", "lemma", "depparse", "constituency")
_NEEDED = frozenset({"tokenize", "pos", "lemma", "depparse"})
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]{2,4})?")
_WORDS_AT_ONCE = 1500
"""The dependency parser's memory grows with this times the longest sentence's length."""


class StanzaEngine(Engine):
    limits_words = False

    def __init__(self, language: str, folder: Path | None) -> None:
        super().__init__()
        if not _LANGUAGE.fullmatch(language):
            raise InvalidArgument(
                f'"{language[:40]}" is no language code, as in stanza:de.', "UNKNOWN_MODEL"
            )
        try:
            import stanza
        except ImportError:
            raise FailedPrecondition(
                'Stanza is not installed. Run `pip install "treegraft[stanza]"`.', "ENGINE_MISSING"
            ) from None
        self._pipeline = _from_folder(language, folder) if folder else _downloaded(language)
        digest = hashlib.sha256()
        for key, path in sorted(self._pipeline.config.items()):
            if key.endswith("_model_path"):
                with open(path, "rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        self.identity = f"stanza:{language}@{stanza.__version__}-{digest.hexdigest()[:8]}"

    def _parse_passages(self, passages: Sequence[Passage], layout: Layout) -> list[list[Sentence]]:
        tokenizer = self._pipeline.processors["tokenize"]
        tokenizer.config.update(pretokenized=layout == "tokens", no_ssplit=layout == "lines")
        names = [name for name in self._pipeline.processors if (name, layout) != ("mwt", "tokens")]
        # Asked for by name, the pipeline would add "mwt" again, and split the given tokens.
        documents = self._pipeline.bulk_process([p.text for p in passages], processors=[])
        for name in (name for name in _PROCESSORS if name in names):
            documents = self._pipeline.processors[name].bulk_process(documents)
        return [
            [_sentence(sentence, passage) for sentence in document.sentences]
            for document, passage in zip(documents, passages, strict=True)
        ]


def _downloaded(language: str) -> Any:
    from stanza.resources.common import download_resources_json

    folder = cache_folder() / "stanza"
    try:
        return _from_folder(language, folder)
    except (FailedPrecondition, InvalidArgument):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "lock"):
            download_resources_json(str(folder))
            return _load(language, folder, "reuse_resources")
    except OSError as error:
        raise Unavailable(
            f"Could not download Stanza's models for {language} ({type(error).__name__}). Check "
            "the network, or set TREEGRAFT_STANZA_FOLDER to a folder of them.",
            "MODEL_DOWNLOAD_FAILED",
        ) from error


def _from_folder(language: str, folder: Path) -> Any:
    try:
        return _load(language, folder, None)
    except FileNotFoundError as error:
        raise FailedPrecondition(
            f"{folder} lacks Stanza's models for {language}. It needs a resources.json, and "
            f"{language}/PROCESSOR/NAME.pt for each of {', '.join(sorted(_NEEDED))}.",
            "UNKNOWN_MODEL",
        ) from error


def _load(language: str, folder: Path, download_method: str | None) -> Any:
    import stanza
    from stanza.resources.common import get_language_resources, load_resources_json

    listed = get_language_resources(load_resources_json(str(folder)), language) or {}
    available = set(listed.get("packages", {}).get("default", ()))
    paths = {}
    if not available:
        # Models of one's own training are in no list.
        for name in (*_PROCESSORS, "pretrain"):
            if found := sorted((folder / language / name).glob("*.pt")):
                paths[f"{name}_model_path"] = str(found[0])
                available.add(name)
        if vectors := paths.pop("pretrain_model_path", None):
            paths |= {
                f"{name}_pretrain_path": vectors for name in ("pos", "depparse", "constituency")
            }
    if not available >= _NEEDED:
        if download_method is None:
            raise FileNotFoundError(language)
        raise InvalidArgument(f'Stanza has no dependency parser for "{language}".', "UNKNOWN_MODEL")
    return stanza.Pipeline(
        language,
        str(folder),
        processors=",".join(name for name in _PROCESSORS if name in available),
        download_method=download_method,
        logging_level="ERROR",
        depparse_batch_size=_WORDS_AT_ONCE,
        **paths,
    )


def _sentence(parsed: Any, passage: Passage) -> Sentence:
    words = []
    for token in parsed.tokens:
        start, end = token.start_char, token.end_char
        is_spelled_out = "".join(word.text for word in token.words) == passage.text[start:end]
        for word in token.words:
            end = start + len(word.text) if is_spelled_out else end
            lemma, upos, xpos, feats = (
                v or "" for v in (word.lemma, word.upos, word.xpos, word.feats)
            )
            relation = (word.deprel or "dep") if word.head else "root"
            span = passage.span(start, end)
            words.append(Word(word.text, lemma, upos, xpos, feats, word.head, relation, *span))
            start = end if is_spelled_out else start
    tree = getattr(parsed, "constituency", None)
    return Sentence(words, _brackets(tree, words) if tree else "")


def _brackets(tree: Any, words: Sequence[Word]) -> str:
    builder, coming, pending = TreebankBuilder(), iter(words), [tree]
    while pending:
        node = pending.pop()
        if node is None:
            builder.close()
        elif node.children:
            builder.open(node.label or "X")
            pending += [None, *reversed(node.children)]
        else:
            builder.word(next(coming).form)
    return next(write_brackets(builder.build()))
