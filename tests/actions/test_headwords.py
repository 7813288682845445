"""A pronunciation that is begun from any form of a name mends all its forms."""

import pytest

from takesmith.actions.pronouncing import pronounce, try_pronunciation
from takesmith.choices.headwords import as_headword, headword
from takesmith.db.orders import job_orders
from takesmith.engine.line import Line
from tests.queueing import enqueue

TEXTS = ["Hail Ysolde, Rose rose.", "It's Ysolde’s. Who told us?", "YSOLDE! ROSE! The US and WHO."]


@pytest.mark.parametrize(
    ("word", "say", "entry"),
    [
        ("Ysolde’s", "Izolda’s", ("Ysolde", "Izolda")),
        ("Ysolde's", "Izoldaz", ("Ysolde", "Izolda")),
        ("Ysolde's", "Izolda", ("Ysolde", "Izolda")),
        ("YSOLDE'S", "/ɪzoʊldəz/", ("Ysolde", "/ɪzoʊldə/")),
        ("YSOLDE", "Izoldas", ("Ysolde", "Izoldas")),
        ("ROSE", "Rohz", ("Rose", "Rohz")),
        ("Rose's", "Rohz", ("Rose", "Rohz")),
        ("Rose's", "Rohziz", ("Rose", "Rohz")),
        ("Rose's", "/ɹoʊzəz/", ("Rose", "/ɹoʊz/")),
        ("Rose's", "/ɹoʊz/", ("Rose", "/ɹoʊz/")),
        ("It's", "its", ("It's", "its")),
        ("US", "you ess", ("US", "you ess")),
        ("WHO", "the agency", ("WHO", "the agency")),
    ],
)
def test_the_entry_for_a_form(word, say, entry):
    head = headword(word, TEXTS)
    assert (head, as_headword(say, word, head)) == entry


@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("word", ["Ysolde's", "YSOLDE"])
def test_every_place_is_mended_and_given_back(db, word):
    def entries(job):
        return [order.line.pronunciations for order in job_orders(db, job)]

    job = enqueue(db, [Line(id=str(n), text=text) for n, text in enumerate(TEXTS)], name="tale")
    assert entries(try_pronunciation(db, job, "1", word, "Izolda", 0)) == [{"Ysolde": "Izolda"}]
    job = pronounce(db, job, word, "Izolda").job
    assert entries(job) == [{"Ysolde": "Izolda"}] * 3
    assert entries(pronounce(db, job, word, None).job) == [{}] * 3
