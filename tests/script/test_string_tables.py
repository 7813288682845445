import pytest

UNITY = "Key,Id,Shared Comments,English(en),French (France)(fr-FR)\nGATE,7,,It is shut.,Fermé.\n"
GODOT = "keys,en,fr_FR,_note\nGATE,It is\\nshut.,Fermé.,x\n"


@pytest.mark.parametrize("table", [UNITY, GODOT], ids=["unity", "godot"])
def test_a_language_is_chosen(read, fields, refusal, table):
    assert fields("id text language", "t.csv", table) == [("GATE", "It is shut.", "en")]
    assert "--language can be en, fr-FR" in read("t.csv", table).warnings[0]
    assert fields("text language", "t.csv", table, language="fr") == [("Fermé.", "fr-FR")]
    assert "choose from en, fr-FR" in refusal("t.csv", table, language="de")


@pytest.mark.parametrize("first", ["keys", "", "id", "Key"])
def test_godots_first_column_holds_the_keys_and_id_is_indonesian(fields, first):
    table = f"{first},en,id,_en\nHI,Hello,Halo,a note\n"
    assert fields("id text language", "t.csv", table) == [("HI", "Hello", "en")]
    assert fields("id text language", "t.csv", table, language="id") == [("HI", "Halo", "id")]


def test_an_id_column_beside_other_headings_holds_the_keys(fields):
    assert fields("id speaker text", "t.csv", "speaker,id,en\nBo,a,Hi\n") == [("a", "Bo", "Hi")]
    assert fields("id speaker text", "t.csv", ",en,speaker\na,Hi,Bo\n") == [("a", "Bo", "Hi")]
    assert fields("id text", "t.csv", "label,en,fr\na,Hi,Salut\n") == [("a", "Hi")]


def test_godots_contexts_and_plurals(read):
    rows = ["keys,?context,?plural,en,ru", "?pluralrule,,,,nplurals=3; plural=n;"]
    rows += ["KEY,,KEYS,A key,Ключ", ",,,Keys,Ключа", ",,,,Ключей"]
    rows += ["OPEN,door,,Open it,Открой", "OPEN,shop,,We are open,Открыто"]
    english, russian = (read("t.csv", "\n".join(rows), language=code) for code in ("en", "ru"))
    assert [(line.id, line.text) for line in english.lines] == [
        ("KEY-0", "A key"),
        ("KEY-1", "Keys"),
        ("door-OPEN", "Open it"),
        ("shop-OPEN", "We are open"),
    ]
    assert [line.id for line in russian.lines][:3] == ["KEY-0", "KEY-1", "KEY-2"]
    assert not english.warnings + russian.warnings


def test_godots_keys_may_be_the_source_text(fields):
    table = "en,?plural,fr\nOne key,Some keys,Une clé\n,,Des clés\n"
    english, french = (fields("id text", "t.csv", table, language=code) for code in ("en", "fr"))
    assert [text for _, text in english + french] == ["One key", "Some keys", "Une clé", "Des clés"]
    assert [name for name, _ in english] == [name for name, _ in french]


def test_unreal(read):
    script = read("t.csv", 'Key,SourceString,Comment\n"gate","It is <Red>shut</>.\\r\\nGo.",""\n')
    assert [(line.id, line.text) for line in script.lines] == [("gate", "It is shut. Go.")]
    assert not script.warnings


def test_columns_can_be_named(fields, refusal):
    table, columns = "Who,Words,Text\nBo,Hi there,note\n", {"text": "Words", "speaker": "who"}
    assert fields("speaker text", "t.csv", table, columns=columns) == [("Bo", "Hi there")]
    french = {"text": "French (France)(fr-FR)"}
    assert fields("id language", "t.csv", UNITY, columns=french) == [("GATE", "fr-FR")]
    assert "no column is headed 'Name'" in refusal("t.csv", table, columns={"speaker": "Name"})
    assert "no field 'txt'" in refusal("t.csv", table, columns={"txt": "Words"})
    assert "--column" in refusal("t.csv", "Who,Words\nBo,Hi\n")


def test_a_language_picks_rows(fields):
    table = "id,language,text\na,en,Hi\na,de-DE,Hallo\nb,,Ja\n"
    assert fields("text language", "t.csv", table, language="de") == [
        ("Hallo", "de-DE"),
        ("Ja", "de"),
    ]


PO = """\
msgid ""
msgstr "Language: pt_BR\\n"

msgid "GATE_01"
msgstr "Está "
"fechado."

msgctxt "Quest,intro"
msgid "Go now."
msgstr "Vá agora."

#, fuzzy
msgid "Stay."
msgstr "Fique?"

msgid "One key"
msgid_plural "Some keys"
msgstr[0] "Uma chave"
msgstr[1] "Umas chaves"
"""


def test_po(read):
    script = read("t.po", PO)
    ids = [line.id for line in script.lines]
    assert [line.text for line in script.lines][:2] == ["Está fechado.", "Vá agora."]
    assert ids[:2] == ["GATE_01", "Quest,intro"] and [name[-2:] for name in ids[2:]] == ["-0", "-1"]
    assert script.lines[0].language == "pt-BR" and "“Stay.”" in script.omissions.messages()[0]
    original = {line.id: line.text for line in read("t.po", PO, columns={"text": "msgid"}).lines}
    assert original[ids[3]] == "Some keys"
