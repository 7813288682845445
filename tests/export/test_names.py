import unicodedata
from pathlib import PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from takesmith.db.books import StoredBook
from takesmith.export.contents import Contents, Label
from takesmith.export.names import Names
from takesmith.export.options import ExportOptions

AWKWARD = [
    "..",
    ".",
    "../up",
    "/etc/x",
    "C:\\x",
    "CON",
    "nul.txt",
    "a.",
    "a ",
    "a",
    "A",
    "a:",
    "a_",
]
IDS = st.sampled_from([*AWKWARD, "é", "e\u0301", "語" * 200]) | st.text(min_size=1, max_size=8)


def files(*ids, **options):
    labels = [Label(line_id, speaker=line_id) for line_id in ids]
    names = Names(Contents("scene.csv", ExportOptions(**options), labels, StoredBook()))
    return list(map(names.line_file, labels))


@settings(max_examples=50)
@given(st.lists(IDS, unique=True, max_size=12))
def test_names_are_safe_and_distinct(ids):
    names = files(*ids)
    assert len({unicodedata.normalize("NFC", name).lower() for name in names}) == len(ids)
    for name in names:
        assert not set(name) & set('<>:"/\\|?*\0')
        assert not name.startswith(".") and not PureWindowsPath(name).is_reserved()
        assert len(name.encode()) <= 255 and len(name.splitlines()) == 1


@pytest.mark.parametrize("line_id", ["start_a1b2c3d4", "LJ001-0001", "ep1.en", "Act 1", "序章"])
def test_a_good_id_is_unchanged(line_id):
    assert files(line_id) == [f"{line_id}.mp3"]


def test_a_good_id_keeps_its_name_against_an_earlier_line():
    first, second = files("line:1", "line_1")
    assert first.startswith("line_1-") and second == "line_1.mp3"


@settings(max_examples=50)
@given(st.lists(IDS, unique=True, max_size=6))
def test_no_value_adds_or_leaves_a_folder(ids):
    for name in files(*ids, name="{speaker}/{id}"):
        folder, _ = name.split("/")
        assert not folder.startswith(".") and "\\" not in name
