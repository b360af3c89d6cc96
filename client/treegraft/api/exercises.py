"""Worksheets, syllabuses and marking, from Python."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from treegraft.api.generator import generate_request, word_list_files
from treegraft.arguments import Paths, Strings, StrPath, listed
from treegraft.connection import Connection, pages, write_file
from treegraft.v1 import exercises_pb2 as pb
from treegraft.v1.exercises_pb2_grpc import ExerciseServiceStub

ByUnit = Mapping[int, Strings] | None


class ExerciseApi(Connection):
    @cached_property
    def exercises(self) -> ExerciseServiceStub:
        return ExerciseServiceStub(self.channel)

    def worksheet(
        self,
        *,
        practise: Strings = None,
        practise_file: Paths = None,
        practise_units: str | int | None = None,
        l1: Strings = None,
        kind: Strings = None,
        versions: int | None = None,
        sheet_per_l1: bool = False,
        title: str | None = None,
        name: str | None = None,
        pairs: StrPath | None = None,
        **options: Any,
    ) -> pb.Worksheet:
        """Write and store a worksheet. `options` are those of `generate`; `n` counts its items."""
        request = pb.CreateWorksheetRequest(
            sentences=generate_request(**options),
            practise=listed(practise),
            practise_files=word_list_files(practise_file),
            practise_units=None if practise_units is None else str(practise_units),
            l1s=listed(l1),
            kinds=listed(kind),
            versions=versions,
            sheet_per_l1=sheet_per_l1,
            title=title,
            name=name,
            pairs_file=word_list_files(pairs)[0] if pairs else None,
        )
        return self.exercises.CreateWorksheet(request)

    def get_worksheet(self, name: str) -> pb.Worksheet:
        return self.exercises.GetWorksheet(pb.GetWorksheetRequest(name=name))

    def list_worksheets(self) -> list[pb.Worksheet]:
        """The stored worksheets, without their items."""
        return list(pages(self.exercises.ListWorksheets, pb.ListWorksheetsRequest(), "worksheets"))

    def retitle_worksheet(self, name: str, title: str) -> pb.Worksheet:
        return self.exercises.UpdateWorksheet(pb.UpdateWorksheetRequest(name=name, title=title))

    def delete_worksheet(self, name: str) -> None:
        self.exercises.DeleteWorksheet(pb.DeleteWorksheetRequest(name=name))

    def keep_item(self, name: str, item_id: str) -> pb.Worksheet:
        return self.exercises.KeepItem(pb.KeepItemRequest(name=name, item_id=item_id))

    def edit_item(
        self, name: str, item_id: str, *, clear: Iterable[str] = (), **changes: Any
    ) -> pb.Worksheet:
        """`changes` are fields of EditItemRequest, such as `sentence` and `distractors`."""
        request = pb.EditItemRequest(name=name, item_id=item_id, **changes)
        request.clear.paths.extend(clear)
        return self.exercises.EditItem(request)

    def reject_item(self, name: str, item_id: str, *, fix: str = "") -> pb.Worksheet:
        return self.exercises.RejectItem(pb.RejectItemRequest(name=name, item_id=item_id, fix=fix))

    def replace_item(self, name: str, item_id: str, *, kind: str = "") -> pb.Worksheet:
        request = pb.ReplaceItemRequest(name=name, item_id=item_id, kind=kind)
        return self.exercises.ReplaceItem(request)

    def export_worksheet(
        self,
        name: str,
        format: str,
        path: StrPath | None = None,
        *,
        sheet: str = "",
        key: bool = True,
    ) -> pb.ExportWorksheetResponse:
        """A worksheet as a file, which is also written to `path` if that is given."""
        request = pb.ExportWorksheetRequest(name=name, format=format, sheet=sheet, omit_key=not key)
        response = self.exercises.ExportWorksheet(request)
        if path is not None:
            write_file(path, response.data)
        return response

    def mark(self, item: pb.Item, answer: str) -> pb.Mark:
        return self.exercises.MarkAnswer(pb.MarkAnswerRequest(item=item, answer=answer))

    def add_syllabus(self, name: str, files: Paths = None, **contents: Any) -> pb.Syllabus:
        """Store a syllabus from word lists, and from the keywords of `syllabus_part`."""
        request = pb.CreateSyllabusRequest(
            syllabus=syllabus_part(**contents), files=word_list_files(files)
        )
        request.syllabus.name = name
        return self.exercises.CreateSyllabus(request)

    def edit_syllabus(
        self,
        name: str,
        files: Paths = None,
        *,
        remove: Mapping[str, Any] | None = None,
        **contents: Any,
    ) -> pb.Syllabus:
        """Add to a syllabus. `remove` has the same keywords, for what to take out first."""
        request = pb.UpdateSyllabusRequest(
            name=name,
            add=syllabus_part(**contents),
            remove=syllabus_part(**(remove or {})),
            files=word_list_files(files),
        )
        return self.exercises.UpdateSyllabus(request)

    def get_syllabus(self, name: str) -> pb.Syllabus:
        return self.exercises.GetSyllabus(pb.GetSyllabusRequest(name=name))

    def list_syllabuses(self) -> list[pb.Syllabus]:
        return list(pages(self.exercises.ListSyllabuses, pb.ListSyllabusesRequest(), "syllabuses"))

    def delete_syllabus(self, name: str) -> None:
        self.exercises.DeleteSyllabus(pb.DeleteSyllabusRequest(name=name))

    def check_text(
        self, syllabus: str, text: str, *, units: str = "", model: str = ""
    ) -> pb.CheckTextResponse:
        """The words of a text that some units of a syllabus, or all, do not teach."""
        request = pb.CheckTextRequest(name=syllabus, text=text, units=units, model=model)
        return self.exercises.CheckText(request)


def syllabus_part(
    *,
    level: str | None = None,
    l1: Strings = None,
    words: Strings = None,
    units: ByUnit = None,
    grammar: ByUnit = None,
) -> pb.Syllabus:
    """`words` belong to no unit. `units` and `grammar` give each unit's words and points."""
    units, grammar = units or {}, grammar or {}
    return pb.Syllabus(
        level=level,
        l1s=listed(l1),
        added_words=listed(words),
        units=[
            pb.Unit(number=n, words=listed(units.get(n)), grammar=listed(grammar.get(n)))
            for n in sorted({*units, *grammar})
        ],
    )
