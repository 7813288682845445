from collections import defaultdict
from itertools import product

import pytest

from takesmith.choices.lines import Outline, OutlineLine, revise, wording
from tests.editing import single_edits


def version(texts, names=None, speakers=None):
    names = names or [f"{number:04}" for number in range(1, len(texts) + 1)]
    return list(map(OutlineLine, names, speakers or [None] * len(texts), texts))


def serials(*versions):
    """The numbers of the last version's lines that say Y."""
    outline = Outline()
    for entries in versions:
        outline = revise(outline, entries)
    return [line.serial for line in outline.lines if line.wording == "Y"]


def test_the_stored_recipe_of_a_wording_has_not_changed():
    assert wording("Yes.", "slow", {"a": "b"}) == "c397889029969e57b8c17f24"


def test_equal_lines_with_no_ids_follow_every_edit_that_has_one_explanation():
    for shape in product([True, False], repeat=6):
        old = ["Y" if is_twin else "ABCDEF"[index] for index, is_twin in enumerate(shape)]
        before = revise(Outline(), version(old))
        explanations = defaultdict(set)
        for edited in single_edits(old, ["Y", "N"]):
            explanations[tuple(text for _, text in edited)].add(tuple(i for i, _ in edited))
        for texts, (origins, *others) in explanations.items():
            if not others and list(texts) != old:
                keys = [line.key for line in revise(before, version(texts)).lines]
                assert len(set(keys)) == len(keys)
                for key, origin in zip(keys, origins, strict=True):
                    assert origin is None or key == before.lines[origin].key, (old, texts)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (version("AYBCYD"), version("CYDAYB"), [1, 0]),  # two scenes change places
        (version("AYYBCYYD"), version("CYYDAYYB"), [2, 3, 0, 1]),
        (version("AYBY"), version("NOPAYQBY"), [0, 1]),
        (version("YY", "ab"), version("YY", "ba"), [1, 0]),
        (version("YY", "ab"), version("Y", "b"), [1]),
        (version("YY", "12"), version("Y", "2"), [1]),
        (version("YY", "12"), version("NYY", "123"), [0, 1]),  # subtitles are renumbered
        (version("AYY", ["a1", "a2", "b1"]), version("NAYY", ["a1", "a2", "b1", "b2"]), [0, 1]),
        (version("YY", speakers=["Ann", "Bob"]), version("Y", speakers=["Bob"]), [1]),
    ],
)
def test_ids_speakers_and_neighbours_tell_equal_lines_apart(old, new, expected):
    assert serials(old, new) == expected


def test_a_line_that_is_put_back_gets_its_number_again():
    assert serials(version("YYY", "abc"), version("Y", "c"), version("YY", "bc")) == [1, 2]
    assert serials(version("YAY"), version("YA"), version("YAY")) == [0, 1]
