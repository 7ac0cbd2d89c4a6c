"""A page's values, their link and their words, without any page."""

import pytest

from swarmlens.base.errors import InputError
from swarmlens.base.settings import Setting
from ui.page_values import PageValues, defaults_of, query_of

pytestmark = pytest.mark.quick

FIELDS = {
    "tab": (Setting("Tab", "", "choice", choices={"first": "The first", "second": "The second"}), "first"),
    "a.swarm_size": (Setting("Swarm size", "", "integer", 2, 10_000), 40),
    "a.seed": (Setting("Seed", "", "integer", 0, 10**6), 1),
    "n": (Setting("N", "", "number", 0, 1, unset="none"), None),
}


@pytest.fixture
def page():
    return PageValues(FIELDS, defaults_of(FIELDS))


def test_a_link_names_the_first_field_and_what_differs_and_gives_the_values_back(page):
    assert page.link() == {"tab": "first"}
    page.set(**{"a.swarm_size": 2_000, "n": 0.123456789})
    assert page.link() == {"tab": "first", "a.swarm-size": "2000", "n": "0.123456789"}
    assert page.parse_query(query_of(page.link())) == page.values


@pytest.mark.parametrize(
    ("query", "message"),
    [({"m": ["1"]}, "no setting called 'm'"), ({"n": ["0", "1"]}, "more than once"), ({"n": ["2"]}, "from 0 to 1")],
)
def test_a_bad_link_is_refused(page, query, message):
    with pytest.raises(InputError, match=message):
        page.parse_query(query)


def test_a_bad_value_stays_as_typed_while_the_last_good_one_is_in_force(page):
    page.set(n=0.5)
    assert page["n"] == 0.5 and page.refusal is None
    page.set(n="half", tab="second")
    assert page.as_text("n") == "half"
    assert (page["n"], page["tab"], page.link()["n"]) == (0.5, "second", "0.5")
    assert page.refusal.field == "n" and "'half'" in str(page.refusal.error)


def test_values_that_cannot_be_used_together_are_accepted_once_they_can():
    def check(values):
        if values["tab"] == "second" and values["n"] is None:
            raise InputError("The second tab needs N.")

    page = PageValues(FIELDS, defaults_of(FIELDS), check=check)
    page.set(tab="second")
    assert page["tab"] == "first" and page.refusal.field is None and "needs N" in str(page.refusal.error)
    page.set(n=0.5)
    assert (page["tab"], page["n"], page.refusal) == ("second", 0.5, None)


def test_changes_are_described_in_words(page):
    assert page.describe_changes(FIELDS) == []
    page.set(**{"tab": "second", "a.swarm_size": 2_000, "a.seed": 12345, "n": 0.5})
    assert page.describe_changes(FIELDS) == ["tab The second", "swarm size 2,000", "seed 12345", "N 0.5"]
