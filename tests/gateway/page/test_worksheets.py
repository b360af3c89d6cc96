"""The worksheet maker, in Firefox, against real servers."""

import re

from selenium.webdriver import Keys
from tests.gateway.page.browser import PHONE
from tests.generator.exports import readers
from tests.generator.exports.test_platforms import assert_same, noted_numbers
from tests.servers import bearer, http

NASTY = """=1 "q" <img src=x onerror=alert(1)> <script>x()</script> {}~=#* 雨傘 🌂"""


def stored(browser, url, key=""):
    """The open worksheet, as the API has it."""
    name = browser.driver.current_url.rpartition("#worksheet/")[2]
    status, worksheet, _ = http(f"{url}/v1/worksheets/{name}", headers=bearer(key))
    assert status == 200
    return worksheet


def make(browser, words, count, *, only=None):
    browser.paste("Words to practise", words)
    browser.paste("Questions", str(count))
    if only:
        kinds = (
            "Fill the gap",
            "Multiple choice",
            "Word order",
            "Fix the mistake",
            "Spot the mistake",
        )
        for kind in set(kinds) - {only}:
            browser.click(kind)
    browser.click("Make worksheet")
    assert browser.problems() == []


def test_from_pasted_words_to_a_moodle_file(browser, server, remote):
    server.wait_for("Ready")
    browser.open(server.url)
    assert browser.faults() == []
    browser.click("A2")
    browser.choose("Learners’ first language", "Spanish")
    make(browser, "umbrella, rain\nwait for\n<script>", 12)
    assert "script" in browser.texts("#sheet-notes")[0]
    assert browser.faults() == []

    browser.choose("File type", "Moodle")
    browser.click("Download")
    questions = readers.moodle(browser.downloaded("*-moodle.xml"))
    (sheet,) = remote.get_worksheet(stored(browser, server.url)["name"]).sheets
    on_screen = browser.texts("#questions .body")
    noted = noted_numbers(browser.texts("#download-notes p + p"))
    assert len(questions) == len(on_screen) == 12
    assert {item.word for item in sheet.items} == {"umbrella", "rain", "wait for"}
    for number, item in enumerate(sheet.items, 1):
        assert_same(item, questions[number - 1], noted=number in noted)
        assert item.answers[0] in on_screen[number - 1]

    fetched = browser.run("return performance.getEntriesByType('resource').map((e) => e.name)")
    assert {address.startswith(f"{server.url}/") for address in fetched} == {True}
    browser.driver.refresh()
    browser.settle()
    assert browser.texts("#questions .body") == on_screen


def test_keep_edit_replace_and_reject(school):
    browser, key = school.visit("editing"), school.keys.add("editing", "use")
    make(browser, "umbrella, rain, kitchen, teacher", 4, only="Fill the gap")

    def items():
        return stored(browser, school.server.url, key)["sheets"][0]["items"]

    before = items()
    browser.click("Keep question 1")
    browser.click("Replace question 2")
    assert browser.focused() == "Replace question 2"

    browser.click("Edit question 3")
    browser.paste("Sentence", "No gap here.")
    browser.click("Save")
    assert "square brackets" in browser.problems()[0]
    assert browser.faults() == []
    browser.paste("Sentence", f"{NASTY} is [<b>here</b>] now.")
    browser.paste("Other right answers", "there")
    browser.click("Save")

    browser.click("Reject question 4")
    browser.paste("How should it read? (optional)", "This one is right.")
    browser.click("Reject")
    browser.click("Rename")
    browser.paste("Title", NASTY)
    browser.click("Save")

    kept, replaced, edited, fixed = items()
    assert (kept["kept"], kept["sentence"]) == (True, before[0]["sentence"])
    assert replaced["word"] == before[1]["word"]
    assert replaced["sentence"] != before[1]["sentence"]
    assert edited["answers"] == ["<b>here</b>", "there"]
    assert (fixed["text"], fixed["answers"]) == (before[3]["sentence"], ["This one is right."])
    assert browser.texts("#sheet-title") == [NASTY]
    assert browser.texts(".gap .key")[2] == "<b>here</b>"
    assert browser.texts(".question .sentence")[2].startswith(f"{NASTY} is ")
    assert not browser.run("return document.querySelector('main :is(script, img, .body b)')")

    browser.click("Edit question 3")
    browser.paste("Other right answers", "near")
    browser.click("Save")
    assert items()[2]["answers"] == ["<b>here</b>", "near"]
    browser.click("Show answers")
    assert not re.search("here</b>|near|is right", browser.texts("#questions")[0].split("雨傘")[1])


def test_a_change_made_elsewhere_is_not_overwritten(school):
    browser, key = school.visit("two-tabs"), school.keys.add("two-tabs", "use")
    make(browser, "rain", 2)
    worksheet = stored(browser, school.server.url, key)
    item = f"{worksheet['name']}/items/{worksheet['sheets'][0]['items'][0]['id']}"
    edit = f"{school.server.url}/v1/worksheets/{item}:edit"
    assert http(edit, {"hint": "from elsewhere"}, headers=bearer(key))[0] == 200
    browser.click("Replace question 1")
    assert "Someone else" in browser.problems()[0]
    assert "from elsewhere" in browser.texts(".question")[0]


def test_by_keyboard_alone(school):
    browser = school.visit("keyboard")

    def tab_to(label, *, back=False):
        for _ in range(40):
            if browser.focused() == label:
                return
            browser.press(Keys.TAB, shift=back)
        raise AssertionError(f"Tab never reached {label}")

    tab_to("Words to practise")
    browser.press("umbrella")
    tab_to("Questions")
    browser.press("2", Keys.ENTER)
    assert browser.focused() == browser.texts("#sheet-title")[0]
    tab_to("Reject question 2")
    browser.press(Keys.ENTER)
    assert browser.focused() == "How should it read? (optional)"
    browser.press(Keys.ENTER)
    assert browser.focused() == "Reject question 1"
    tab_to("Download", back=True)
    browser.press(Keys.ENTER)
    assert browser.downloaded("*.html").count(b"<li>") == 2


def test_a_mixed_class_on_a_phone(school, tmp_path):
    (tmp_path / "unit.csv").write_text("Word;Meaning\numbrella;paraguas\nkitchen;cocina\n")
    browser = school.visit("phone", size=PHONE)
    browser.control("Or upload a list").send_keys(str(tmp_path / "unit.csv"))
    browser.choose("Learners’ first language", "Spanish")
    browser.click("Add another language")
    browser.choose("Another first language", "German")
    browser.click("A separate sheet for each language")
    browser.click("Translation")
    browser.click("More options")
    browser.paste("Other words that the class knows", "garage, neighbour")
    browser.paste("Words to leave out", "big, small")
    make(browser, "", 6)
    assert browser.texts("#version-tabs span") == ["Spanish", "German"]
    browser.click("German")
    worksheet = stored(browser, school.server.url, school.keys.add("phone", "use"))
    assert worksheet["words"] == ["umbrella", "kitchen"]
    german = worksheet["sheets"][1]["items"]
    for item, shown in zip(german, browser.texts("#questions .body"), strict=True):
        assert (item["answers"] or [item["text"]])[0] in shown
    browser.click("Saved worksheets")
    assert len(browser.texts("#saved li")) == 1
    assert browser.faults() == []

    browser.click("Delete")
    browser.click("Delete")
    browser.control("Try an example")
    browser.settle()
    assert browser.texts("#saved li") == []


def test_a_wrong_key_is_asked_for_again(school):
    browser = school.visit("keys")
    browser.click("Sign out")
    browser.paste("Access key", "tg_wrong")
    assert browser.faults() == []
    browser.click("Sign in")
    browser.control("Access key")
    assert "not accepted" in browser.texts("dialog")[0]
    browser.click("Cancel")
    assert "key" in browser.problems()[0]


def test_axe_sees_a_fault(browser, server):
    browser.open(server.url)
    browser.run("document.querySelector('label[for=count]').remove()")
    assert [fault.split()[0] for fault in browser.faults()] == ["label"]
