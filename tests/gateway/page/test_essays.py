"""The essay view and pattern review, in Firefox, against a real server."""

import random

import pytest
from selenium.webdriver.common.by import By
from tests.classifier.writers import essay, rows, write_rows
from tests.gateway.page.browser import PHONE
from tests.servers import until


@pytest.fixture(scope="module")
def office(school, tmp_path_factory):
    """A client of a project that has a study and a classifier."""
    essays = [row | {"level": "B1"} for row in rows(authors=20)]
    with school.client("office") as client:
        client.add_corpus(
            "class", [write_rows(tmp_path_factory.mktemp("essays") / "a.jsonl", essays)]
        )
        client.discover_transfer("autumn", "class", sweeps=0)
        client.train_classifier("school", "class", features=["word:1-2"])
        yield client


def test_an_essay_is_highlighted_and_becomes_a_worksheet(school, tmp_path):
    text = "I like 🌂 and <b>雨</b>.\n\nI am agree with you. It depends of the money."
    (tmp_path / "essay.txt").write_text(text, encoding="utf-8")
    browser = school.visit("essays", "essay", size=PHONE)
    browser.control("Or open a file").send_keys(str(tmp_path / "essay.txt"))
    until(lambda: browser.control("A learner’s writing").get_property("value") == text)
    browser.choose("The writer’s first language", "Spanish")
    browser.click("Find patterns")
    assert browser.texts(".essay mark") == ["am agree", "of"]
    assert browser.texts(".essay")[0].startswith("I like 🌂 and <b>雨</b>.")
    assert browser.texts(".findings .sentence") == ["am agree → agree", "of → on"]
    assert browser.texts(".estimate") == []
    assert browser.faults() == []

    browser.driver.find_element(By.CSS_SELECTOR, ".findings button").click()
    assert browser.control("Learners’ first language").get_property("value") == "es"
    assert browser.control("Grammar to practise").get_property("value")
    browser.paste("Questions", "3")
    browser.click("Make worksheet")
    assert len(browser.texts("#questions .question")) == 3


def test_a_classifier_guesses_or_says_why_not(school, office):
    browser = school.visit("office", "essay")
    browser.paste("A learner’s writing", essay(random.Random(3), "es", habits=3))
    browser.click("Find patterns")
    assert browser.texts(".estimate h3") == ["First language: probably Spanish"]
    assert browser.faults() == []
    browser.paste("A learner’s writing", "Hello there.")
    browser.click("Find patterns")
    assert browser.texts(".estimate h3") == ["First language: no guess"]


def test_reviewing_a_pattern(school, office):
    browser = school.visit("office", "review", role="manage", size=PHONE)
    browser.choose("First language", "German")
    listed = office.list_transfer_patterns("autumn", l1="de").patterns
    assert browser.texts(".pattern summary b") == [pattern.description for pattern in listed]
    browser.driver.find_element(By.CSS_SELECTOR, ".pattern summary").click()
    browser.paste("Name it", "<i>Comma</i> before that")
    assert "," in "".join(browser.texts(".evidence mark"))
    browser.click("Show it as a diagram")
    browser.click("Accept")
    assert browser.faults() == []
    assert browser.texts(".pattern .badge")[0] == "Accepted"
    review = office.get_transfer_pattern("autumn", listed[0].id).review
    assert (review.status, review.title) == ("accepted", "<i>Comma</i> before that")

    browser.choose("Show", "Accepted")
    assert browser.texts(".pattern summary b") == ["<i>Comma</i> before that"]
    browser.click("Download the report")
    assert b"&lt;i&gt;Comma" in browser.downloaded("autumn.html")


def test_review_needs_a_managers_key(school, office):
    browser = school.visit("office", "review")
    assert "manager’s key" in browser.problems()[0]
    assert browser.texts(".pattern") == []
