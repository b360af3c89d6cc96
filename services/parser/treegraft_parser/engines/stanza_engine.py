"""Stanza, for any of its languages: dependencies, and constituents where it has a model."""

import hashlib
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from treegraft_parser.engines.base import Engine, first_line
from treegraft_parser.passages import Layout, Passage
from treegraft_shared.brackets import write_brackets
from treegraft_shared.errors import FailedPrecondition, InvalidArgument, TreegraftError, Unavailable
from treegraft_shared.folders import cache_folder
from treegraft_shared.sentences import Sentence, Word
from treegraft_shared.trees import TreebankBuilder

_PROCESSORS = ("tokenize", "mwt", "pos", "lemma", "depparse", "constituency")
_NEEDED = frozenset({"tokenize", "pos", "lemma", "depparse"})
_SHARED_PARTS = ("pretrain", "forward_charlm", "backward_charlm")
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
                "Stanza is not installed. In Treegraft's checkout, run `pip install '.[stanza]'`.",
                "ENGINE_MISSING",
            ) from None
        # Its parser logs the words of a sentence that it fails on.
        logging.getLogger("stanza").setLevel(logging.CRITICAL)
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
    from stanza.resources.common import DEFAULT_RESOURCES_VERSION, download_resources_json

    # Each release of the models fits only its own releases of Stanza.
    folder = cache_folder() / "stanza" / DEFAULT_RESOURCES_VERSION
    # A failed download leaves the server's error page in the model's place.
    complete = folder / f"{language}.complete"
    if complete.exists():
        return _from_folder(language, folder)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "lock"):
            download_resources_json(str(folder))
            pipeline = _load(language, folder, download=True)
    except TreegraftError:
        raise
    except Exception as error:
        # The errors of its two HTTP clients and of its checksums share no base class.
        raise Unavailable(
            f"Could not download Stanza's models for {language} ({type(error).__name__}). Check "
            "the network, or set TREEGRAFT_STANZA_FOLDER to a folder of them.",
            "MODEL_DOWNLOAD_FAILED",
        ) from error
    complete.touch()
    return pipeline


def _from_folder(language: str, folder: Path) -> Any:
    try:
        return _load(language, folder, download=False)
    except Exception as error:
        # A missing or damaged file may be any error of torch's or Stanza's.
        raise FailedPrecondition(
            f"{folder} lacks Stanza's models for {language}, or one is damaged "
            f"({first_line(error)}). It needs a resources.json, and {language}/PROCESSOR/NAME.pt "
            f"for each of {', '.join(sorted(_NEEDED))}.",
            "UNKNOWN_MODEL",
        ) from error


def _load(language: str, folder: Path, *, download: bool) -> Any:
    """The default model of each processor or, where a folder lacks that, the first that it has."""
    import stanza
    from stanza.resources.common import load_resources_json

    resources = load_resources_json(str(folder))
    language = resources.get(language, {}).get("alias", language)
    listed = resources.get(language, {})
    defaults = listed.get("packages", {}).get("default", {})
    files = {
        name: {path.stem: str(path) for path in sorted((folder / language / name).glob("*.pt"))}
        for name in (*_PROCESSORS, *_SHARED_PARTS)
    }
    packages, paths = {}, {}
    for name in _PROCESSORS:
        default = defaults.get(name)
        if default and (download or default in (*files[name], "identity")):
            packages[name] = default
        elif files[name]:
            packages[name] = first = min(files[name])
            if first not in listed.get(name, ()):
                # No list tells what a model of one's own training was trained with.
                paths[f"{name}_model_path"] = files[name][first]
                for part in filter(files.get, _SHARED_PARTS):
                    paths[f"{name}_{part}_path"] = min(files[part].values())
    if missing := ", ".join(sorted(_NEEDED - packages.keys())):
        raise InvalidArgument(f'Stanza has no {missing} for "{language}".', "UNKNOWN_MODEL")
    return stanza.Pipeline(
        language,
        str(folder),
        package=None,
        processors=packages,
        download_method="reuse_resources" if download else None,
        depparse_batch_size=_WORDS_AT_ONCE,
        **paths,
    )


def _sentence(parsed: Any, passage: Passage) -> Sentence:
    words = []
    for token in parsed.tokens:
        start, end = token.start_char, token.end_char
        if token.text == "<UNK>":
            # Stanza's stand-in for a very long token.
            token.words[0].text = token.words[0].lemma = passage.text[start:end]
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
