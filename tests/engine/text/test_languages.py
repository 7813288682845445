import sys

from takesmith.engine import languages
from takesmith.engine.scoring.words import Target
from takesmith.engine.text import read
from takesmith.engine.text.language import language_for

ESPERANTO = """
from takesmith.engine.text.language import Language
from takesmith.engine.text.rules import Rule

class Esperanto(Language):
    def rules(self):
        usual = super().rules()
        return usual._replace(rules=[Rule("ktp", lambda _: "kaj tiel plu"), *usual.rules])

    def spellings(self, word, following, sounds):
        return [["saluton", "hej"]] if word.said == "Saluton" else None

LANGUAGE = Esperanto("eo")
"""


def test_one_module_changes_how_a_language_is_read_and_checked(tmp_path, monkeypatch):
    def spoken_and_errors():
        language_for.cache_clear()
        check = Target(read("Saluton amiko", "eo")).check(["hej", "amiko"], final=True)
        return read("pomoj ktp.", "eo").spoken, check.errors

    (tmp_path / "eo.py").write_text(ESPERANTO)
    with monkeypatch.context() as patch:
        patch.setattr(languages, "__path__", [*languages.__path__, str(tmp_path)])
        assert spoken_and_errors() == ("pomoj kaj tiel plu.", 0)
    del sys.modules["takesmith.engine.languages.eo"]
    assert spoken_and_errors() == ("pomoj ktp.", 1)
