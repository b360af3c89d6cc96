import csv
import gzip
import io
import json
import zipfile

import docx
import openpyxl
import pytest

from treegraft.v1.parser_pb2 import IntakeOptions
from treegraft_parser.intake import Intake
from treegraft_shared.errors import InvalidArgument
from treegraft_shared.unpacking import decode

HEADER = ["Student", "Mother tongue", "Essay"]
ROWS = [
    ["Inés", "Spanish", 'She said "hola"; then, we left.\nIt’s a café.'],
    ["Jörg", "DE", "I think, that it is good."],
    ["7", "zho", "There have many people."],
]
LONG = "I went to the beach with my family and we swam in the sea all day."
CLEAN = [(row[0], l1, row[2]) for row, l1 in zip(ROWS, ("es", "de", "zh"), strict=True)]


def read(files, **options):
    encoded = {
        name: data.encode() if isinstance(data, str) else data for name, data in files.items()
    }
    intake = Intake(
        lambda: ((n, io.BytesIO(d)) for n, d in encoded.items()), IntakeOptions(**options)
    )
    entries = list(intake.corpus_texts())
    intake.check_any()
    return entries, intake.report.summary


def columns(files, *names, **options):
    return [tuple(entry.columns[name] for name in names) for entry in read(files, **options)[0]]


def separated(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book, data = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(data)
    return data.getvalue()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def word_file(*paragraphs):
    document, data = docx.Document(), io.BytesIO()
    for paragraph in paragraphs[:-1]:
        document.add_paragraph(paragraph)
    document.add_table(1, 1).cell(0, 0).text = paragraphs[-1]
    document.save(data)
    return data.getvalue()


TABLE = [HEADER, *ROWS]
OBJECTS = [dict(zip(("author", "L1", "Text"), row, strict=True)) for row in ROWS]
VARIANTS = {
    "plain.csv": separated(TABLE),
    "semicolons.csv": separated(TABLE, delimiter=";"),
    "declared.csv": "sep=|\n" + separated(TABLE, delimiter="|"),
    "tabs.csv": separated(TABLE, delimiter="\t"),
    "unicode.txt": separated(TABLE, delimiter="\t").encode("utf-16"),
    "bom.CSV": separated(TABLE, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "windows.csv": separated(TABLE).encode("cp1252"),
    "titled.csv": separated([["Week 3, class B"], [], HEADER, ROWS[0], ["", "", ""], *ROWS[1:]]),
    "shouting.csv": separated([[f" {name.upper()} " for name in HEADER], *ROWS]),
    "reordered.csv": separated([row[::-1] for row in TABLE]),
    "packed.csv.gz": gzip.compress(separated(TABLE).encode()),
    "sheet.xlsx": workbook([["Essays"], *TABLE]),
    "two-sheets.xlsx": workbook([row[::2] for row in TABLE], [row[:2] for row in TABLE]),
    "lines.jsonl": "\n\n".join(map(json.dumps, OBJECTS)),
    "array.json": json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"id": "week 3", "essays": OBJECTS}, indent=1),
    "wrapped-on-one-line.json": json.dumps({"data": OBJECTS}),
    "jq.json": "\n".join(json.dumps(each, indent=2) for each in OBJECTS),
    "nested.jsonl": "\n".join(
        json.dumps({"text": text, "writer": {"id": name}, "meta": {"l1": l1}})
        for name, l1, text in ROWS
    ),
    "pasted.csv": separated([HEADER, *([f"{a}\u200b", f"<b>{b}</b>", c] for a, b, c in ROWS)]),
    "pandas.csv": separated([HEADER, *ROWS[:2], ["7.0", *ROWS[2][1:]]]),
    "remark.csv": separated([[*HEADER, ""], [*ROWS[0], "late"], *([*r, ""] for r in ROWS[1:])]),
    "remark.xlsx": workbook([HEADER, [*ROWS[0], "late"], *ROWS[1:]]),
    "form.csv": separated([["Name", "What is your first language?", "Essay"], *ROWS]),
    "no-ending": "\r\n".join(map(json.dumps, OBJECTS)),
    "inside.zip": zipped({"a/essays.csv": separated(TABLE), "__MACOSX/a/._essays.csv": "\0"}),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_each_variant_gives_the_clean_corpus(name):
    assert columns({name: VARIANTS[name]}, "author", "l1", "text") == CLEAN


@pytest.mark.parametrize(
    "text", ["Essay\tAna Ruiz\nMy town, I think, is nice.", "Café", "Él é", "(A) I agree."]
)
def test_an_essay_is_not_taken_for_anything_else(text):
    for encoding in ("utf-8", "cp1252", "utf-16"):
        assert columns({"a.txt": text.encode(encoding)}, "text") == [(text,)]


def test_a_form_has_its_question_over_the_texts():
    table = separated([["Timestamp", "Name", "What did you do last weekend?"], ["1", "Ana", LONG]])
    assert columns({"form.csv": table}, "author", "text") == [("Ana", LONG)]


def test_a_quiz_numbers_its_responses():
    table = f"Email address,State,Response 1\nana@example.org,Finished,{LONG}"
    assert columns({"quiz.csv": table}, "author", "text") == [("ana@example.org", LONG)]


def test_one_column_needs_no_quotation_marks():
    texts = ["Yes, I do.", "No; never, ever.", "One, two."]
    assert columns({"a.csv": "\n".join(["Essay", *texts])}, "text") == [(t,) for t in texts]
    assert columns({"a.json": json.dumps(texts)}, "text") == [(t,) for t in texts]


def test_two_writers_quotation_marks_do_not_make_one_text():
    texts = ['"Hello, she said.', "Fine.", 'He said bye"']
    table = "author\ttext\n" + "".join(f"w{n}\t{text}\n" for n, text in enumerate(texts))
    assert columns({"a.tsv": table}, "text") == [(text,) for text in texts]
    indented = "One.\n\tTwo."
    assert columns({"a.tsv": f'author\ttext\nw\t"{indented}"\n'}, "text") == [(indented,)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_file_that_is_longer_than_the_sample_is_decoded(encoding):
    text = "It’s a café. " * 90_000
    assert decode(("\ufeff" + text).encode(encoding)) == text


def test_keys_match_however_a_spreadsheet_spelled_them():
    texts = "student,text\n007,One.\nAna Ruiz,Two.\n12,Three."
    writers = "student,l1\n7,es\nana\xa0ruiz,de\n12.0,fr\n12.0,French"
    assert columns({"t.csv": texts, "w.csv": writers}, "l1") == [("es",), ("de",), ("fr",)]


def test_folders_give_the_l1_only_if_they_name_a_language():
    files = {
        "Spanish/a.txt": "One.",
        "de/week1/b.docx": word_file("Two.", "Cell."),
        "raw/c.txt": "Three.",
    }
    expected = [("es", "One."), ("de", "Two.\n\nCell."), ("", "Three.")]
    assert columns(files, "l1", "text") == expected
    assert sorted(columns({"all.zip": zipped(files)}, "l1", "text")) == sorted(expected)
    assert {l1 for (l1,) in columns(files, "l1", l1="French")} == {"fr"}


@pytest.mark.parametrize(
    "index",
    [
        "Filename,Language\nA.txt,SPA\nb.txt,KOR",
        "Essay;L1\nx/a.txt;es\nx/b.txt;ko",
        "id,l1\na,es\nb,ko",
    ],
)
def test_an_index_gives_each_file_its_l1(index):
    files = {"x/a.txt": "One.", "x/b.txt": "Two.", "x/index.csv": index}
    assert columns(files, "l1", "text") == [("es", "One."), ("ko", "Two.")]


def test_a_table_of_writers_is_joined():
    texts = "id,pupil,text\n1,2,One.\n2,1,Two.\n3,9,Three."
    for writers, key in (("id,L1\n1,es\n2,de", ""), ("age,code,L1\n9,1,es\n9,2,de", "pupil=code")):
        entries, summary = read({"w.csv": writers, "t.csv": texts}, join_key=key)
        assert [(e.columns["id"], e.columns["l1"]) for e in entries] == [
            ("1", "de"),
            ("2", "es"),
            ("3", ""),
        ]
        assert any("have no row in w.csv" in note for note in summary.notes)


def test_every_row_is_accounted_for():
    table = "author,text\na,Same.\na,Same.\nb,Same.\nc,\nd,One, two\nauthor,text\ne,<br>\n"
    entries, summary = read(
        {"t.csv": table, "x/scan.pdf": "%PDF", "j.jsonl": '{"text": "\\ud83d ok"}\n{oops\n'}
    )
    assert [entry.text for entry in entries] == ["Same.", "Same.", "\ufffd ok"]
    assert summary.duplicates == 2
    places = [f"t.csv, line {line}" for line in (3, 5, 6, 7, 8)] + ["x/scan.pdf", "j.jsonl, line 2"]
    assert [row.place for row in summary.skipped] == places


def test_filters_and_the_author_pattern():
    table = "Filename,Medium,Level,text\nES_1_AB,Written,b1 (mid),One.\nES_2_AB,Spoken,A2,Two."
    found = columns(
        {"t.csv": table},
        "author",
        "level",
        "Medium",
        where=["medium=written"],
        author_pattern=r"(\w\w)_\d_(\w+)",
    )
    assert found == [("ES_AB", "B1", "Written")]


def test_a_long_list_of_sentences_is_cut_between_lines():
    lines = [f"This is sentence number {number}." for number in range(9000)]
    entries, _ = read({"list.txt": "\n".join(lines)})
    assert len(entries) > 10
    assert {entry.layout for entry in entries} == {"lines"}
    assert "\n".join(entry.text for entry in entries).split("\n") == lines


def conll(*rows):
    return "".join("\t".join(row.split()) + "\n" for row in rows)


FRENCH = conll(
    "1 Parle parler VERB _ Mood=Imp 0 root _ _",
    "2-3 du _ _ _ _ _ _ _ _",
    "2 de de ADP _ _ 4 case _ _",
    "3 le le DET _ _ 4 det _ _",
    "3.1 x x X _ _ _ _ _ _",
    "4 film film NOUN _ _ 1 obl _ SpaceAfter=No",
    "5 . . PUNCT _ _ 1 punct _ _",
)


@pytest.mark.parametrize(
    "source",
    [
        f"# text = x\n{FRENCH}\n{FRENCH}\n",
        FRENCH + FRENCH,
        f"\n{FRENCH}\n \n{FRENCH}".replace("\n", "\r\n"),
        f"{FRENCH}\n{FRENCH}".replace("\t", "  "),
    ],
)
def test_conll_words_keep_their_places(source):
    (entry,), _ = read({"fr.conllu": source})
    assert entry.text == "Parle du film.\nParle du film."
    found = [(w.form, entry.text[w.start : w.end], w.head) for w in entry.sentences[1].words]
    assert found == [
        ("Parle", "Parle", 0),
        ("de", "du", 4),
        ("le", "du", 4),
        ("film", "film", 1),
        (".", ".", 1),
    ]


def test_conll_x_may_have_several_roots():
    (entry,), _ = read({"x.txt": conll("1 Go go V VB _ 0 ROOT", "2 now now R RB _ 0 ROOT")})
    assert [(w.head, w.deprel) for w in entry.sentences[0].words] == [(0, "root"), (1, "parataxis")]


def test_conll_documents_carry_their_columns():
    source = f"# newdoc id = a\n# l1 = French\n{FRENCH}\n{FRENCH}\n# newdoc id = b\n{FRENCH}"
    assert columns({"d.conllu": source}, "id", "l1") == [("a", "fr"), ("b", "")]


def test_penn_trees_may_span_lines():
    source = "*x* header (c) *x*\n( (S (NP-SBJ (-NONE- *))\n   (VP (VB Go)"
    source += "\n\n (-LRB- -LRB-))) )\n(NP (NN x))"
    (entry,), _ = read({"a.mrg": source})
    assert entry.text == "Go (\nx"
    assert (
        entry.sentences[0].brackets == "(ROOT (S (NP-SBJ (-NONE- *)) (VP (VB Go) (-LRB- -LRB-))))"
    )


def test_an_unlabelled_inner_bracket_is_kept():
    (entry,), summary = read({"a.mrg": "( (S ( (NN a)))) ( (NN b))"})
    assert [s.brackets for s in entry.sentences] == ["(ROOT (S (X (NN a))))", "(ROOT (NN b))"]
    assert "line 1" in summary.notes[0]


REFUSALS = {
    "empty": ({"a.txt": ""}, {}, "a.txt: The text is empty"),
    "binary": ({"a": b"\x00\x01\x02\x00\x00\x89\xff" * 9}, {}, "not text"),
    "no texts": (
        {"a.csv": "Student,Mark\nAna,3"},
        {},
        "Its columns are: Student, Mark. Choose one with --text-column",
    ),
    "no header": ({"a.csv": f"Ana,es,{LONG}\nBo,de,{LONG}"}, {}, "seems to start with a text"),
    "JSON": ({"a.json": '\n[\n{"text": "Hi"},\n{oops}]'}, {}, "line 4 is not JSON"),
    "column": (
        {"a.csv": "text,Tongue\nHi,es"},
        {"l1_column": "L1"},
        'a.csv has no column "L1".*Tongue.*--l1-column',
    ),
    "filter": ({"a.csv": "text\nHi"}, {"where": ["medium=x"]}, 'no column "medium"'),
    "no match": ({"a.csv": "text,l1\nHi,es"}, {"where": ["l1=de"]}, "None of the 1 texts"),
    "pattern": ({"a.txt": "Hi"}, {"author_pattern": "("}, "no regular expression"),
    "quote": ({"a.csv": 'id,text\n1,ok\n2,"open\n3,x'}, {}, "line 3"),
    "two L1s": (
        {"t.csv": "author,text\na,Hi", "w.csv": "author,l1\na,es\na,de"},
        {},
        "different L1s",
    ),
    "brackets": ({"a.ptb": "(S (NN a))\n(S (NN b)\n(S (NN c))"}, {}, "line 2: unbalanced"),
    "deep": (
        {"a.ptb": "(S (NN a))\n" + "(S " * 10_000 + "x" + ")" * 10_000},
        {},
        "line 2.*1,000 deep",
    ),
    "cycle": (
        {"a.conllu": conll("1 a a X _ _ 2 dep _ _", "2 b b X _ _ 1 dep _ _")},
        {},
        "line 1.*cycle",
    ),
    "head": ({"a.conllu": conll("1 a a X _ _ 7 dep _ _")}, {}, 'head "7"'),
    "lost bracket": ({"a.ptb": "( (S (NN a))\n( (S (NN b))))"}, {}, "line 2"),
    "zip bomb": ({"a.zip": zipped({"a.txt": "a " * 5_000_000})}, {}, "200 times"),
    "gzip bomb": ({"a.txt.gz": gzip.compress(b"a\n" * 5_000_000)}, {}, "200 times"),
    "cut zip": ({"a.zip": zipped({"a.txt": "Hi"})[:-30]}, {}, "damaged"),
    "docx": ({"a.docx": "plain words"}, {}, "damaged"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_refusals_name_their_cause(case):
    files, options, message = REFUSALS[case]
    with pytest.raises(InvalidArgument, match=message):
        read(files, **options)


def test_corefl_loads_as_it_is(data):
    files = {path.name: path.read_bytes() for path in data.glob("learner/corefl/*.csv")}
    entries, summary = read(files, where=["Medium=Written"])
    assert dict(summary.l1s) == {"es": 1182, "de": 274, "en": 97}
    assert all(entry.columns["author"] and entry.columns["prompt"] for entry in entries)
    assert {entry.columns["level"] for entry in entries} == {"", "A1", "A2", "B1", "B2", "C1", "C2"}


def test_pelics_tables_agree_with_its_published_records(data):
    records = map(json.loads, (data / "learner/pelic/pelic.jsonl").read_text().splitlines())
    names = ("l1", "author", "prompt", "level")
    known = {
        str(record["id"]).split("-")[-1]: tuple(record[n].removeprefix("pelic-") for n in names)
        for record in records
    }
    files = {path.name: path.read_bytes() for path in data.glob("learner/pelic/raw/*")}
    found = {row[0]: row[1:] for row in columns(files, "id", *names) if row[0] in known}
    assert len(found) > 70
    assert found == {key: known[key] for key in found}
