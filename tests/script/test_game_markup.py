"""Each engine's markup, from the file to what is said."""
# ruff: noqa: E501

import re
import time
from itertools import chain

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from takesmith.api.submission import NewJob
from takesmith.engine.line import Line
from takesmith.engine.settings import Settings
from takesmith.engine.text.choices import choose
from takesmith.engine.text.prose import Prose
from takesmith.engine.text.rich_text import without_tags
from takesmith.script import prepare

FILES = {
    "unreal": ("t.csv", 'Key,SourceString\na,"{}"'),
    "unity": ("t.csv", 'Key,Id,English(en)\na,1,"{}"'),
    "godot": ("t.csv", 'keys,en\na,"{}"'),
    "yarn": ("t.csv", 'id,text,file,node\na,"{}",a.yarn,A'),
    "renpy": ("dialogue.tab", 'Identifier\tCharacter\tDialogue\tFilename\na\te\t"{}"\ts.rpy'),
    "plain": ("t.csv", 'id,text\na,"{}"'),
}


def outcome(line):
    """The words that are left, and what is flagged."""
    prose = Prose(line.text)
    return prose.caption, [doubt.written for doubt in prose.doubts]


def prepared(text, language=None, **variables):
    return outcome(
        prepare([Line(id="a", text=text, language=language)], variables=variables).lines[0]
    )


@pytest.fixture
def shown(read):
    def from_file(engine, text, **variables):
        name, table = FILES[engine]
        (line,) = read(name, table.format(text.replace('"', '""')), variables=variables).lines
        return outcome(line)

    return from_file


@pytest.mark.parametrize(
    ("engine", "text", "by_value"),
    [
        ("unreal", "{N} {N}|plural(one=cat,other=cats)", {"1": "1 cat", "0": "0 cats", "1,000": "1,000 cats"}),
        ("unreal", r'{N}|plural(one="a big, \"fat\" cat :)", other={N} cats (fat))', {"1": 'a big, "fat" cat :)', "2": "2 cats (fat)"}),
        ("unreal", "Came {N}{N}|ordinal(one=st,two=nd,few=rd,other=th)", {"23": "Came 23rd", "11": "Came 11th"}),
        ("unreal", "Ask {N}|gender(him, her, them)", {"Feminine": "Ask her", "male": "Ask him", "2": "Ask them"}),
        ("unreal", "{N}|hpp(은,는) {N}|hpp(으로,로)", {"사람": "사람은 사람으로", "사자": "사자는 사자로", "서울": "서울은 서울로"}),
        ("unity", "I have {N:plural:an apple|{} apples}", {"1": "I have an apple", "4": "I have 4 apples"}),
        ("unity", "{N:none|one|{:N0} keys}", {"0": "none", "1": "one", "7": "7 keys"}),
        ("unity", "{N:choose(Male|Female):he|she|they} won", {"female": "she won", "x": "they won"}),
        ("unity", "{N:cond:>=5&<9?some|<0/>99?odd|few}", {"5": "some", "100": "odd", "9": "few"}),
        ("unity", "{N:cond:sun|moon|star}", {"1": "moon", "8": "star"}),
        ("unity", "It is {N:open|shut}", {"true": "It is open", "False": "It is shut"}),
        ("unity", "{N:p:a cat|{:cond:>9?many|{}} cats}", {"3": "3 cats", "10": "many cats"}),
        ("unity", "Bring {N:list:{}|, | and }", {"Bo and Al": "Bring Bo and Al"}),
        ("yarn", 'Bo: [plural value={$N} one="a [b]pie[/b]" other="% pies: yum" /]!', {"1": "a pie!", "4": "4 pies: yum!"}),
        ("yarn", '[ordinal value={N} one="%st" two="%nd" other="%th"/] place', {"22": "22nd place"}),
        ("yarn", 'Ask [select value={N} m="him" f=her /] now', {"f": "Ask her now"}),
        ("plain", "{N, plural, offset:1 =0 {nobody} one {Bo and # other} other {Bo and # others}}", {"0": "nobody", "2": "Bo and 1 other", "5": "Bo and 4 others"}),
        ("plain", "{N, select, f {she} other {they}} left", {"f": "she left", "m": "they left"}),
    ],
)  # fmt: skip
def test_a_choice_follows_its_variable(shown, engine, text, by_value):
    for value, expected in by_value.items():
        assert shown(engine, text, n=value) == (expected, [])


@pytest.mark.parametrize(
    "text",
    [
        "{n}|plural(one=a,few=b,many=c,other=d)",
        "{n:plural:a|b|c}",
        "{n, plural, one {a} few {b} many {c} other {d}}",
        '[plural value={n} one="a" few="b" many="c" other="d"/]',
    ],
)
def test_plural_forms_go_by_the_lines_language(text):
    assert [prepared(text, "ru", n=n)[0] for n in ("21", "3", "11")] == ["a", "b", "c"]
    assert [prepared(text, language, n="21")[0] for language in ("pl", "ru-RU")] == ["c", "a"]


def test_a_line_that_states_no_language_has_its_voices():
    line = Line(id="a", text="{n:plural:pomme|pommes}")
    french = Settings(model="kokoro", voice="ff_siwis")
    assert prepare([line], variables={"n": "0"}, settings=french).lines[0].text == "pomme"
    assert prepare([line], variables={"n": "0"}).lines[0].text == "pommes"


@pytest.mark.parametrize("variables", [{}, {"n": "several"}])
def test_with_no_value_that_fits_the_general_wording_is_flagged(variables):
    assert prepared("My cat{n}|plural(one=,other=s) ran.", **variables) == (
        "My cats ran.",
        ["{n?}"],
    )


def test_a_value_never_becomes_part_of_a_choice():
    assert prepared("{n:p:x|{who} #{}}", n="2", who="a|b {n}") == ("a|b {n} #2", [])


@pytest.mark.parametrize(
    ("engine", "text", "expected"),
    [
        ("unreal", 'A <Rich.Bold>big</> `{cat`}<img id="x"/>.', "A big {cat}."),
        ("unity", "<nobr>A</nobr> <smallcaps>big <allcaps>red<page>cat<sprite=3>", "A big red cat"),
        ("unity", '<link="a>b">Go</link><space=2em>on <noparse><b>{x}</noparse>', "Go on <b>{x}"),
        ("godot", "[rainbow freq=1]A [bgcolor=red]big[/bgcolor] [b]cat.[img=9]res://a.png[/img]", "A big cat."),
        ("godot", '[ghost span=2]Boo[/ghost][br][hint="a [b]"]now[/hint] [lb]ok[rb] [char=41]', "Boo now [ok] A"),
        ("plain", "[center]Run [table=2][cell]far[/cell][cell]off[/cell][/table]", "Run far off"),
        ("plain", "{i}I{/i} {noalt}<3{/noalt}{alt}love{/alt} it", "I love it"),
        ("renpy", "I {noalt}{b}<3{/b}{/noalt}{alt}love{/alt} {=loud}it{#x}{nw}{done} so", "I love it"),
        ("renpy", "{{a} 【【b】 【c】 {art}x{/art}{rb}d{/rb}{rt}・{/rt}", "{a} 【b】 【c】 d"),
        ("yarn", r"[wave][a b=2]Hi[/] [x/] [nomarkup][b]{0}[/nomarkup] \#1", "Hi [b]{0} #1"),
    ],
)  # fmt: skip
def test_tags_are_not_said(shown, engine, text, expected):
    assert shown(engine, text) == (expected, [])


@pytest.mark.parametrize("ruby", ["【Tokyo｜toh-kyoh】", "【Tokyo|toh-kyoh】", "{rb}Tokyo{/rb}{rt}toh-kyoh{/rt}"])  # fmt: skip
def test_ruby_is_a_pronunciation(read, ruby):
    name, table = FILES["renpy"]
    (line,) = read(name, table.format(f"To {ruby} with [n] cat(s).")).lines
    assert line.text == "To [Tokyo](toh-kyoh) with {n} cat(s)."


@pytest.mark.parametrize(
    "markup",
    ["[ghost span=2]", "[speed=3]", "[beep/]", "{/b}", "<color=red", "[color=red", "{n}|upper(x)",
     "{n:ismatch(^a$):yes|no}", "{n:substr(0,3)}", '<voice name="Amy">', "<img/>"],
)  # fmt: skip
def test_what_still_looks_like_markup_is_left_out_and_flagged(markup):
    assert prepared(f"Go {markup} on.", n="1") == ("Go on.", [markup])


def test_a_choice_that_is_never_closed_is_flagged():
    assert prepared("Go {n}|plural(one=cat", n="1") == ("Go", ["{n}|plural(one=cat"])


@pytest.mark.parametrize(
    "text",
    ["Bo [center] and Al [left] won.", "Then [s]he saw [p=0.05] and [n = 12].", "Press <Enter>, <Page Up> or <space>.",
     "If a < b and c > d, or x<y, go.", "It was [select few] and [code red] to me.", "Use a | b, or {.", "Mail <bo@example.com>."],
)  # fmt: skip
def test_brackets_in_ordinary_text_are_no_tags(text):
    assert without_tags(text) == choose(text, {}, "en") == text
    assert not Prose(text).doubts


TAGS = [
    "<b>@</b>", "<Red>@</>", "<size=2>@</size>", "[wave amp=2]@[/wave]", "[glow]@[/glow]", "{i}@{/i}",
    "@[img]zebra.png[/img]", "{noalt}zebra{/noalt}{alt}@{/alt}",
]  # fmt: skip
CHOICES = [
    ["{n}|plural(one=zebra,other=@)", "{g}|gender(zebra,@)"],
    ["{n:plural:zebra|@}", "{g:choose(m|f):zebra|@}", "{n:cond:>2?@|zebra}"],
    ["{n, plural, =3 {@} other {zebra}}", "{g, select, m {zebra} other {@}}"],
]
nestings = st.one_of(st.lists(st.sampled_from(TAGS + own), max_size=4) for own in CHOICES)


@seed(1)
@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(["river", "stone"]), nestings), min_size=1, max_size=4))
def test_nested_markup_leaves_exactly_the_chosen_words(pieces):
    texts = []
    for text, wrappers in pieces:
        for wrapper in wrappers:
            text = wrapper.replace("@", text)
        texts.append(text)
    expected = ", ".join(word for word, _ in pieces)
    assert prepared(", ".join(texts), n="3", g="f") == (expected, [])


SCRAPS = [*re.split("@|zebra", "@".join(chain(TAGS, *CHOICES))), *'{}[]<>()|"\\,:=#%/ ', "[plural value={n} ", "{n:cond:>1?", "[char=", "{rt}", "a"]  # fmt: skip


@seed(1)
@settings(max_examples=300)
@given(st.lists(st.sampled_from(SCRAPS), max_size=12).map("".join), st.sampled_from(["3", "-1.5", "f", ""]))  # fmt: skip
def test_broken_markup_never_loses_the_words_before_it(scraps, value):
    assert prepared(f"River. {scraps}", n=value)[0].startswith("River.")


@pytest.mark.parametrize("scrap", ["{n:a|", "{n}|gender(", '[a="', "[b]", "<a ", "{n,select,a{", "[img]"])  # fmt: skip
def test_hostile_markup_takes_little_time(scrap):
    start = time.process_time()
    assert prepared("River. " + scrap * (19_000 // len(scrap)), n="1")[0].startswith("River.")
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    "text",
    [
        "{g, select, female {She} male {He} other {They}}",
        "{g:choose(Male|Female):He|She|They}",
        '[select value={g} m="He" f="She" nb="They"/]',
        "{g}|gender(He,She,They)",
    ],
)
def test_any_name_for_a_gender_selects_its_form(text):
    said = [prepared(text, g=g) for g in ("feminine", "f", "Masculine", "he", "neuter")]
    assert said == [(word, []) for word in ("She", "She", "He", "He", "They")]


def test_a_value_that_selects_nothing_is_told_the_keys():
    line = Line(id="a", text='[select value={g} m="he" f="she" nb="they"/] ran.')
    script = prepare([line], variables={"g": "robot"})
    assert outcome(script.lines[0])[0] == "they ran." and "one of m, f, nb" in script.warnings[0]
    assert prepared("{g, select, y {yes} n {no} other {maybe}}", g="they") == ("maybe", [])


@pytest.mark.parametrize(
    ("text", "language", "value", "expected", "is_guess"),
    [
        ("{n:P0}", "en", "0.255", "26%", False),
        ("{n:P1}", "de", "0.5", "50,0 %", False),
        ("{n, number, percent}", "en", "0.25", "25%", False),
        ("{n,8:N0}", "en", "12344.5", "12,345", False),
        ("{n, number, integer}", "en", "2.5", "2", False),
        ("{n:0.#} {n:.2f} {n, number}", "en", "1.26", "1.3 1.26 1.26", False),
        ("{n:D3}", "en", "7", "007", False),
        ("{n, number, ::currency/EUR}", "en", "3.5", "€3.50", False),
        ("{n:cond:>0?{:P0} off|none}", "en", "0.1", "10% off", False),
        ("{n:P0}", "en", "half", "half", False),
        ("{n:C}", "en", "3.5", "$3.50", True),
        ("{n:C0}", "en-GB", "3", "£3", True),
        ("{n:X}", "en", "255", "255", True),
    ],
)
def test_a_number_is_shown_in_its_format_or_flagged(text, language, value, expected, is_guess):
    assert prepared(text, language, n=value) == (expected, ["{n?format}"] * is_guess)


def test_a_program_may_give_numbers_and_truth_values():
    variables = {"n": 1, "m": 2.0, "p": 0.5, "open": False}
    job = NewJob(lines=[{"text": "{n:p:cat|cats} {m} {p} {open:open|shut}"}], variables=variables)
    assert prepare(job.lines, variables=job.variables).lines[0].text == "cat 2 0.5 shut"
