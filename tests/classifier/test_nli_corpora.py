import pytest

from treegraft.nli_corpora import read_icle, read_toefl11
from treegraft_shared.errors import InvalidArgument

LDC = {
    "data/text/index.csv": "Filename,Prompt,Language,Score Level\n"
    "88.txt,P6,KOR,high\n9.txt,P1,DEU,low",
    "data/text/index-training.csv": "88.txt,P6,KOR,high\n",
    "data/text/index-test.csv": "9.txt,P1\n",
    "data/text/prompts/P1.txt": "Do you agree?",
    "data/text/responses/original/88.txt": "I don't agree.",
    "data/text/responses/original/9.txt": "Yes.",
    "data/text/responses/tokenized/88.txt": "I do n't agree .",
}


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def fields(loaded, *names):
    return sorted(tuple(text.get(name) for name in names) for text in loaded.texts)


def test_toefl11_joins_its_indexes_to_the_untokenised_essays(tmp_path):
    loaded = read_toefl11(lay_out(tmp_path, LDC))
    assert fields(loaded, "id", "l1", "prompt", "level", "split", "text") == [
        ("88", "KOR", "P6", "high", "train", "I don't agree."),
        ("9", "DEU", "P1", "low", "test", "Yes."),
    ]
    assert not loaded.notes


def test_the_2017_layout_gives_essays_and_not_speech(tmp_path):
    files = {
        "labels/dev/labels.dev.csv": "test_taker_id,speech_prompt,essay_prompt,L1\n00001,P2,P5,GER",
        "essays/dev/original/00001.txt": "Written.",
        "essays/dev/original/00002.txt": "Unlisted.",
        "speech_transcriptions/dev/original/00001.txt": "spoken",
    }
    loaded = read_toefl11(lay_out(tmp_path, files))
    assert fields(loaded, "l1", "prompt", "split", "text") == [("GER", "P5", "dev", "Written.")]
    assert loaded.notes == ["Essays that no index lists, and that were left out: 1."]


def test_icle_loses_the_header_that_names_the_country(tmp_path):
    files = {
        "texts/SWUL1001.txt": "<ICLE-SW-LND-0001.1>\nHe said <*> once <R>.",
        "texts/cnhk1002.TXT": "<ICLE-CN-HKU-0002.1>\nYes.",
        "texts/XXAA1001.txt": "No.",
        "readme.txt": "About the corpus",
    }
    loaded = read_icle(lay_out(tmp_path, files))
    assert fields(loaded, "l1", "text") == [
        ("ICLE-XX", "No."),
        ("sv", "He said once."),
        ("zh", "Yes."),
    ]
    assert "XX is unknown" in loaded.notes[0]


def test_a_wrong_or_incomplete_folder_names_what_it_lacks(tmp_path):
    with pytest.raises(InvalidArgument, match="no index file"):
        read_toefl11(tmp_path)
    lay_out(tmp_path, LDC)
    with pytest.raises(InvalidArgument, match="not laid out as ICLE"):
        read_icle(tmp_path)
    (tmp_path / "data/text/responses/original/9.txt").unlink()
    with pytest.raises(InvalidArgument, match=r"lacks the file 9\.txt"):
        read_toefl11(tmp_path)
