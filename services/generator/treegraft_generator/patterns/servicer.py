"""treegraft.v1.PatternService."""

from collections.abc import Sequence

from treegraft.v1 import patterns_pb2 as pb
from treegraft.v1.generator_pb2 import GenerateSentencesRequest
from treegraft_generator.patterns import library
from treegraft_generator.patterns.library import Entry
from treegraft_generator.points import grammar_points
from treegraft_shared.calls import Call
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.languages import l1_code, l1_name
from treegraft_shared.paging import page
from treegraft_shared.patterns import KINDS, Pattern, pattern_from, read_mappings, read_patterns
from treegraft_shared.reviews import amended, read_review, save_review
from treegraft_shared.sentences import Sentence

MAX_TRIALS, MAX_SAVED = 100, 200
_TRIALS = 10


class PatternServicer:
    def ListPatterns(self, request: pb.ListPatternsRequest, call: Call) -> pb.ListPatternsResponse:
        l1, kind = request.l1 and l1_code(request.l1), request.kind.lower()
        if kind and kind not in KINDS:
            raise InvalidArgument(f'"{kind}" is no kind. Choose from: {", ".join(KINDS)}.')
        entries = library.transfer_entries(call) if l1 else library.all_entries(call)
        chosen = [
            entry
            for _, entry in sorted(entries.items())
            if library.typical_of(entry.pattern, l1) and kind in ("", entry.pattern.kind)
        ]
        found, token = page(
            lambda after: (entry for entry in chosen if entry.pattern.name > after),
            lambda entry: entry.pattern.name,
            request.page_size,
            request.page_token,
        )
        messages = [_message(entry, l1) for entry in found]
        return pb.ListPatternsResponse(patterns=messages, next_page_token=token)

    def GetPattern(self, request: pb.GetPatternRequest, call: Call) -> pb.Pattern:
        entry = library.find_entry(call, request.id)
        message = _message(entry, request.l1 and l1_code(request.l1))
        message.yaml = entry.pattern.to_yaml()
        return message

    def SavePatterns(self, request: pb.SavePatternsRequest, call: Call) -> pb.SavePatternsResponse:
        patterns = read_patterns(request.yaml, source="The YAML")
        if len(patterns) > MAX_SAVED:
            raise InvalidArgument(f"Save at most {MAX_SAVED} patterns at a time.")
        known = {*library.all_entries(call), *(pattern.name for pattern in patterns)}
        for pattern in patterns:
            if pattern.name in grammar_points():
                raise InvalidArgument(f'"{pattern.name}" is a grammar point. Choose another name.')
            if unknown := [name for name in pattern.practise if name not in known]:
                raise InvalidArgument(
                    f'"{pattern.name}" names "{unknown[0]}" to practise, but there is no such '
                    "pattern. See `treegraft pattern list`.",
                    "BAD_PATTERN",
                )
        saved = [save_review(call, p.written, status="accepted", anew=True) for p in patterns]
        return pb.SavePatternsResponse(
            patterns=[_message(Entry(review.pattern(), "project")) for review in saved]
        )

    def DeletePattern(self, request: pb.DeletePatternRequest, call: Call) -> pb.Pattern:
        entry = library.find_entry(call, request.id)
        if entry.origin == "grammar":
            raise InvalidArgument(f'"{request.id}" is a grammar point, and cannot be deleted.')
        save_review(call, entry.pattern.written, status="rejected")
        return _message(entry)

    def TryPattern(self, request: pb.TryPatternRequest, call: Call) -> pb.TryPatternResponse:
        from treegraft_generator.patterns.rewriting import wrong_forms

        pattern = _to_try(request, call)
        if not 0 <= request.count <= MAX_TRIALS or len(request.sentences) > MAX_TRIALS:
            raise InvalidArgument(f"A pattern is tried on at most {MAX_TRIALS} sentences.")
        response = pb.TryPatternResponse()
        if request.sentences:
            sentences = [s for text in _parsed(call, request.sentences) for s in text]
        else:
            seed = request.seed if request.HasField("seed") else None
            generator = call.node.servicer("generator")
            writer = generator.writer(GenerateSentencesRequest(seed=seed), call)
            written, shortfall = writer.write(request.count or _TRIALS, pattern=pattern)
            sentences = [generated.sentence for generated in written]
            response.notes.extend(filter(None, [shortfall]))
        for sentence in sentences:
            forms = wrong_forms(sentence, [pattern])
            for form in forms:
                response.trials.add(
                    right=sentence.text,
                    wrong=form.text,
                    right_span=pb.TextSpan(start=form.right_start, end=form.right_end),
                    wrong_span=pb.TextSpan(start=form.start, end=form.end),
                )
            if not forms:
                response.trials.add(right=sentence.text)
        if pattern.shapes and (spoiled := [trial for trial in response.trials if trial.wrong]):
            for trial, text in zip(spoiled, _parsed(call, [t.wrong for t in spoiled]), strict=True):
                trial.found_again = any(map(pattern.find, text))
        return response

    def FindPatterns(self, request: pb.FindPatternsRequest, call: Call) -> pb.FindPatternsResponse:
        from treegraft_generator.patterns.essays import find_in_essay

        if not request.text.strip():
            raise InvalidArgument("The essay is empty.", "EMPTY_TEXT")
        l1, entries = request.l1 and l1_code(request.l1), library.transfer_entries(call)
        patterns = [e.pattern for e in entries.values() if library.typical_of(e.pattern, l1)]
        (sentences,) = _parsed(call, [request.text])
        response = pb.FindPatternsResponse(sentences=len(sentences))
        if l1 and not any(pattern.l1s for pattern in patterns):
            patterns = [entry.pattern for entry in entries.values()]
            response.notes.append(
                f"There are no patterns for {l1_name(l1)}, so those of all L1s were sought."
            )
        for found in find_in_essay(request.text, sentences, patterns):
            response.matches.add(
                pattern=found.pattern.name,
                start=found.start,
                end=found.end,
                text=request.text[found.start : found.end],
                spans=[pb.TextSpan(start=start, end=end) for start, end in found.spans],
                suggestion=found.suggestion,
            )
        names = dict.fromkeys(match.pattern for match in response.matches)
        response.patterns.extend(_message(entries[name], l1) for name in names)
        return response


def _parsed(call: Call, texts: Sequence[str]) -> list[list[Sentence]]:
    from treegraft_shared.views import parse_texts

    parsed = parse_texts(call, texts)
    if error := next(filter(None, parsed.errors), ""):
        raise InvalidArgument(error, "BAD_TEXT")
    return parsed.documents


def _to_try(request: pb.TryPatternRequest, call: Call) -> Pattern:
    if not request.id and not request.yaml.strip():
        raise InvalidArgument("Give a pattern's id, or YAML with its rewrites.")
    base = {"name": "draft"}
    if request.id:
        reviewed = request.id.isascii() and request.id.replace("-", "").isalnum()
        review = read_review(call, request.id[:100]).written if reviewed else {}
        base = dict(review or library.find_entry(call, request.id).pattern.written)
    keys, *more = read_mappings(request.yaml, "The YAML") if request.yaml.strip() else [{}]
    if more:
        raise InvalidArgument("The YAML holds several patterns. Try one at a time.")
    pattern = pattern_from(amended(base, keys))
    if not pattern.rewrites:
        raise InvalidArgument(
            f'"{pattern.name}" has no rewrites to try. For sentences that show it, use '
            "`treegraft generate --pattern`.",
            "NO_REWRITE",
        )
    return pattern


def _message(entry: Entry, l1: str = "") -> pb.Pattern:
    pattern, origin = entry
    rates = library.starter_rates().get(pattern.name, []) if origin == "starter" else []
    return pb.Pattern(
        id=pattern.name,
        title=pattern.title,
        kind=pattern.kind,
        origin=origin,
        l1s=pattern.l1s,
        description=pattern.description,
        explanation=pattern.explain(l1),
        level=grammar_points()[pattern.name].level if origin == "grammar" else pattern.level,
        example=pattern.example,
        wrong_example=pattern.mistake,
        practise=pattern.practise,
        has_rewrite=bool(pattern.rewrites),
        rates=[
            pb.MeasuredRate(**rate._asdict(), per_thousand=1000 * rate.matches / rate.sentences)
            for rate in rates
        ],
        source=pattern.source,
    )
