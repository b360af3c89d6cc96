from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from treegraft_generator import feedback
from treegraft_generator.feedback import Rejected
from treegraft_shared.calls import Call
from treegraft_shared.errors import InvalidArgument, NotFound


@pytest.fixture
def call(store):
    return Call(SimpleNamespace(settings=SimpleNamespace(store=str(store))))


def test_a_rejection_covers_other_names_and_contractions(call):
    assert "Tom can't fly." not in Rejected(call)
    feedback.save(call, "Mei cannot fly!", False)
    assert "Tom can't fly." in Rejected(call)
    assert "Tom can fly." not in Rejected(call)


def test_projects_are_apart(call):
    feedback.save(call, "It rains.", False)
    other = Call(call.node, project="other")
    feedback.save(other, "It snows.", False)
    assert ["It rains." in Rejected(each) for each in (call, other)] == [True, False]


def test_the_latest_verdict_stands_until_it_is_withdrawn(call):
    feedback.save(call, "It rains.", False)
    feedback.save(call, "It rains.", True, ["rains"])
    assert "It rains." not in Rejected(call)
    assert feedback.labelled(call) == [("It rains.", True, ("rains",))]
    item = feedback.save(call, "It rains.", False)
    assert "It rains." in Rejected(call)
    feedback.delete(call, item.id)
    assert "It rains." not in Rejected(call)
    with pytest.raises(NotFound):
        feedback.delete(call, "It rains.")


def test_teachers_at_once_lose_nothing(call):
    texts = [f"I have {number} cats." for number in range(20)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda text: feedback.save(call, text, False), texts))
    assert all(text in Rejected(call) for text in texts)


@pytest.mark.parametrize("text", [" ? ", "a " * 600])
def test_bad_feedback_is_refused(call, text):
    with pytest.raises(InvalidArgument):
        feedback.save(call, text, False)
    assert feedback.labelled(call) == []
