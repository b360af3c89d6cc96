"""Grammar points and transfer patterns, from Python."""

from collections.abc import Iterable
from functools import cached_property

from treegraft.connection import Connection, pages
from treegraft.v1 import patterns_pb2 as pb
from treegraft.v1.patterns_pb2_grpc import PatternServiceStub


class PatternApi(Connection):
    @cached_property
    def patterns(self) -> PatternServiceStub:
        return PatternServiceStub(self.channel)

    def list_patterns(self, *, l1: str = "", kind: str = "") -> list[pb.Pattern]:
        request = pb.ListPatternsRequest(l1=l1, kind=kind, page_size=1000)
        return list(pages(self.patterns.ListPatterns, request, "patterns"))

    def get_pattern(self, pattern: str, *, l1: str = "") -> pb.Pattern:
        """The pattern with this id or title."""
        return self.patterns.GetPattern(pb.GetPatternRequest(id=pattern, l1=l1))

    def save_patterns(self, yaml: str) -> pb.SavePatternsResponse:
        """Store one pattern, or a list of them, as accepted."""
        return self.patterns.SavePatterns(pb.SavePatternsRequest(yaml=yaml))

    def delete_pattern(self, pattern: str) -> pb.Pattern:
        """Take one of the project's patterns, or a starter pattern, out of use."""
        return self.patterns.DeletePattern(pb.DeletePatternRequest(id=pattern))

    def try_pattern(
        self,
        pattern: str = "",
        *,
        yaml: str = "",
        sentences: Iterable[str] = (),
        n: int = 0,
        seed: int | None = None,
    ) -> pb.TryPatternResponse:
        """Apply a pattern's rewrites, or those in `yaml`, to given or generated sentences."""
        request = pb.TryPatternRequest(
            id=pattern, yaml=yaml, sentences=sentences, count=n, seed=seed
        )
        return self.patterns.TryPattern(request)

    def find_patterns(self, text: str, *, l1: str = "") -> pb.FindPatternsResponse:
        """The transfer patterns in one essay, with spans."""
        return self.patterns.FindPatterns(pb.FindPatternsRequest(text=text, l1=l1))
