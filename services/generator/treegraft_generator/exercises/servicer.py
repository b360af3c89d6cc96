"""ExerciseService. What needs a model is imported by the calls that use it."""

from typing import TYPE_CHECKING

from google.protobuf.empty_pb2 import Empty

from treegraft.v1 import exercises_pb2 as pb
from treegraft_generator.exercises import syllabuses, worksheets
from treegraft_generator.exercises.kinds import check_kind
from treegraft_generator.exercises.marking import mark
from treegraft_shared.calls import Call
from treegraft_shared.errors import FailedPrecondition, NotFound
from treegraft_shared.operations import identifier_for
from treegraft_shared.paging import page
from treegraft_shared.records import Record

if TYPE_CHECKING:
    from treegraft_generator.exercises.planning import Planner
    from treegraft_generator.lexicon import Lexicon


class ExerciseServicer:
    def warm(self, call: Call) -> None:
        request = pb.CreateWorksheetRequest(practise=["book", "eat", "happy"], l1s=["es"])
        request.sentences.level = "A1"
        _planner(request, call).worksheet()

    def CreateWorksheet(self, request: pb.CreateWorksheetRequest, call: Call) -> pb.Worksheet:
        name = request.name or "sheet-" + identifier_for("CreateWorksheet", request.request_id)[:12]
        title = worksheets.check_title(request.title)
        if earlier := worksheets.earlier(call, name, request.request_id):
            return earlier
        worksheet = _planner(request, call).worksheet()
        worksheet.name, worksheet.title = name, title or worksheets.default_title(worksheet)
        worksheet.create_time.GetCurrentTime()
        return worksheets.create(call, worksheet, request)

    def GetWorksheet(self, request: pb.GetWorksheetRequest, call: Call) -> pb.Worksheet:
        return worksheets.load(call, request.name)

    def ListWorksheets(
        self, request: pb.ListWorksheetsRequest, call: Call
    ) -> pb.ListWorksheetsResponse:
        records, token = _page(call, worksheets.KIND, request.page_size, request.page_token)
        found = [worksheets.from_record(record) for record in records]
        for sheet in (sheet for worksheet in found for sheet in worksheet.sheets):
            del sheet.items[:]
        return pb.ListWorksheetsResponse(worksheets=found, next_page_token=token)

    def UpdateWorksheet(self, request: pb.UpdateWorksheetRequest, call: Call) -> pb.Worksheet:
        def rename(worksheet: pb.Worksheet, _: list[str]) -> None:
            title = worksheets.check_title(request.title)
            worksheet.title = title or worksheets.default_title(worksheet)

        return worksheets.change(call, request.name, request.etag, rename)

    def DeleteWorksheet(self, request: pb.DeleteWorksheetRequest, call: Call) -> Empty:
        worksheets.delete(call, request.name, request.etag)
        return Empty()

    def KeepItem(self, request: pb.KeepItemRequest, call: Call) -> pb.Worksheet:
        def keep(worksheet: pb.Worksheet, _: list[str]) -> None:
            worksheets.item_of(worksheet, request.item_id).kept = True

        worksheet = worksheets.change(call, request.name, request.etag, keep)
        _give_verdict(call, request.name, worksheets.item_of(worksheet, request.item_id), True)
        return worksheet

    def EditItem(self, request: pb.EditItemRequest, call: Call) -> pb.Worksheet:
        from treegraft_generator.exercises.editing import edited

        def edit(worksheet: pb.Worksheet, seen: list[str]) -> None:
            item = worksheets.item_of(worksheet, request.item_id)
            seen.append(item.sentence)
            stored = worksheets.request_of(call, request.name)
            item.CopyFrom(edited(item, request, lambda: _planner(stored, call).checker))

        return worksheets.change(call, request.name, request.etag, edit)

    def RejectItem(self, request: pb.RejectItemRequest, call: Call) -> pb.Worksheet:
        from treegraft_generator.exercises.editing import correction

        rejected = pb.Item()

        def reject(worksheet: pb.Worksheet, _: list[str]) -> None:
            rejected.CopyFrom(worksheets.item_of(worksheet, request.item_id))
            fixed = correction(rejected, request.fix) if request.fix.strip() else None
            worksheets.put_instead(worksheet, request.item_id, fixed)

        worksheet = worksheets.change(call, request.name, request.etag, reject)
        _give_verdict(call, request.name, rejected, False)
        return worksheet

    def ReplaceItem(self, request: pb.ReplaceItemRequest, call: Call) -> pb.Worksheet:
        asked = [check_kind(request.kind)] if request.kind else []

        def replace(worksheet: pb.Worksheet, seen: list[str]) -> None:
            sheet, place = worksheets.locate(worksheet, request.item_id)
            old, stored = sheet.items[place], worksheets.request_of(call, request.name)
            stored.sentences.seed = hash((worksheet.seed, len(seen) + 1, int(old.id, 16))) % 2**32
            planner = _planner(stored, call)
            new = planner.replacement(old, sheet, asked or [old.kind, *planner.kinds], seen)
            if new is None:
                raise FailedPrecondition(
                    f'There is no other {" ".join([*asked, "item"])} for "{old.word}". Try another'
                    " kind, or edit this one.",
                    "NO_ITEMS",
                )
            seen.append(old.sentence)
            worksheets.put_instead(worksheet, old.id, new)

        return worksheets.change(call, request.name, request.etag, replace)

    def ExportWorksheet(
        self, request: pb.ExportWorksheetRequest, call: Call
    ) -> pb.ExportWorksheetResponse:
        from treegraft_generator.exports import export

        worksheet = worksheets.load(call, request.name)
        if request.sheet:
            labels = [sheet.label for sheet in worksheet.sheets]
            chosen = [s for s in worksheet.sheets if s.label.lower() == request.sheet.lower()]
            if not chosen:
                raise NotFound(
                    f'The worksheet has no sheet "{request.sheet[:60]}". Its sheets are: '
                    f"{', '.join(labels) or 'one, with no label'}.",
                    "NO_SHEET",
                )
            del worksheet.sheets[:]
            worksheet.sheets.extend(chosen)
        file = export(worksheet, request.format, key=not request.omit_key)
        return pb.ExportWorksheetResponse(
            file_name=file.filename, media_type=file.media_type, data=file.content, notes=file.notes
        )

    def MarkAnswer(self, request: pb.MarkAnswerRequest, call: Call) -> pb.Mark:
        return mark(request.item, request.answer)

    def CreateSyllabus(self, request: pb.CreateSyllabusRequest, call: Call) -> pb.Syllabus:
        from treegraft_generator.exercises.syllabus_edits import create

        return create(call, request, lambda word: _lexicon("", call).knows(word))

    def GetSyllabus(self, request: pb.GetSyllabusRequest, call: Call) -> pb.Syllabus:
        return syllabuses.load(call, request.name)

    def ListSyllabuses(
        self, request: pb.ListSyllabusesRequest, call: Call
    ) -> pb.ListSyllabusesResponse:
        records, token = _page(call, syllabuses.KIND, request.page_size, request.page_token)
        found = map(syllabuses.from_record, records)
        return pb.ListSyllabusesResponse(syllabuses=found, next_page_token=token)

    def UpdateSyllabus(self, request: pb.UpdateSyllabusRequest, call: Call) -> pb.Syllabus:
        from treegraft_generator.exercises.syllabus_edits import update

        return update(call, request, lambda word: _lexicon("", call).knows(word))

    def DeleteSyllabus(self, request: pb.DeleteSyllabusRequest, call: Call) -> Empty:
        syllabuses.load(call, request.name)
        call.records(syllabuses.KIND).delete(request.name, etag=request.etag)
        return Empty()

    def CheckText(self, request: pb.CheckTextRequest, call: Call) -> pb.CheckTextResponse:
        from treegraft_generator.exercises.coverage import check_text

        return check_text(request, call, _lexicon(request.model, call))


def _page(call: Call, kind: str, size: int, token: str) -> tuple[list[Record], str]:
    records = call.records(kind)
    return page(lambda after: records.all(after=after), lambda record: record.name, size, token)


def _planner(request: pb.CreateWorksheetRequest, call: Call) -> "Planner":
    from treegraft_generator.exercises.planning import Planner

    return Planner(request, call)


def _lexicon(model: str, call: Call) -> "Lexicon":
    lexicon: Lexicon = call.node.servicer("generator").model(model, call).lexicon
    return lexicon


def _give_verdict(call: Call, name: str, item: pb.Item, approved: bool) -> None:
    """Feedback knows a sentence by its standard names, whichever names the worksheet printed."""
    from treegraft_generator import feedback
    from treegraft_generator.exercises.sources import with_standard_names

    text = with_standard_names(item.sentence, worksheets.request_of(call, name).sentences.names)
    feedback.save(call, text, approved, [item.word] if item.word else [])
