"""Figures and abbreviations outside English: as they are said, and as they are checked."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from takesmith.engine.scoring.words import Target
from takesmith.engine.text import Pause, espeak, read
from takesmith.engine.text.doubts import doubts, flagged
from takesmith.engine.text.phonemes import phonemise

# Each is one sentence. A recogniser that writes it as it was written must pass.
SAID = """
de | Wir fahren am 3. Juni. | Wir fahren am dritten Juni.
de | vom 3. bis 5. Mai | vom dritten bis fünften Mai
de | ihr 18. Geburtstag in der 2. Reihe | ihr achtzehnter Geburtstag in der zweiten Reihe
de | Er trinkt 1/2 l Milch für 3€50 | Er trinkt einen halben Liter Milch für drei Euro fünfzig Cent
de | mit 1/2 l Milch | mit einem halben Liter Milch
fr | 12€90 | douze euros et quatre-vingt-dix centimes
fr | le F 16 et la place 12F | le F seize et la place douze F
fr | le 1er/05/2024 | le premier mai deux mille vingt-quatre
fr | 21 livres sterling et 21 livres | vingt et une livres sterling et vingt et un livres
fr | 21 £ ou 60 000 F | vingt et une livres ou soixante mille francs
it | il 1°/5/2024 per 1 ora | il primo maggio duemilaventiquattro per un'ora
pt | em 1º/5/1888 | em primeiro de maio de mil oitocentos e oitenta e oito
de | 3. Kapitel | drittes Kapitel
de | Ludwig XIV. regierte | Ludwig der Vierzehnte regierte
de | unter Karl V. nie | unter Karl dem Fünften nie
de | Dr. Moser zahlt z. B. 3,50 € | Doktor Moser zahlt zum Beispiel drei Euro fünfzig Cent
de | am 08.01.2025 um 1:30 Uhr | am achten Januar zweitausendfünfundzwanzig um ein Uhr dreißig
de | 1914–1918 | neunzehnhundertvierzehn bis neunzehnhundertachtzehn
de | mit 1 Hund 1 h lang | mit einem Hund eine Stunde lang
de | 2,5 Mio. Euro und 5 mW | zwei Komma fünf Millionen Euro und fünf Milliwatt
de | 1½ Std. Pause in den 80ern | eineinhalb Stunden Pause in den achtzigern
de | Ende des 19. Jh. kam er | Ende des neunzehnten Jahrhunderts kam er
de | im 18. u. 19. Jahr | im achtzehnten und neunzehnten Jahr
de | die 3. Klassen von 1939/40 | die dritten Klassen von neunzehnhundertneununddreißig vierzig
de | § 3 Abs. 2 S. 1 | Paragraf drei Absatz zwei Satz eins
de | Mo.–Fr. offen | Montag bis Freitag offen
de | PLZ 80331 | PLZ achtzigtausenddreihunderteinunddreißig
de-CH | Fr. 1'200.50 | eintausendzweihundert Franken fünfzig Rappen
fr | Le 75e arrive le 1er mai | Le soixante-quinzième arrive le premier mai
fr | avec M. Morel et Jean M. Roux | avec monsieur Morel et Jean M. Roux
fr | La Vie au XIXe sous Louis XV | La Vie au dix-neuvième sous Louis quinze
fr | 21 femmes et 21 ans | vingt et une femmes et vingt et un ans
fr | 2 000 000 € à 21 h 30 | deux millions d'euros à vingt et une heures trente
fr | l'art. 3 du n° 5 | l'article trois du numéro cinq
fr | 1m80 au niv. 5 | un mètre quatre-vingts au niveau cinq
es | entre 200 y 300 personas | entre doscientas y trescientas personas
es | 1 de cada 3 mujeres y 1 o 2 días | una de cada tres mujeres y uno o dos días
es | 1 arma del s. XIX | un arma del siglo diecinueve
es | la Sra. Ruiz, del 3.º piso | la Señora Ruiz, del tercer piso
es | 200.000 casas y 21 días | doscientas mil casas y veintiún días
es | 1.000.000 habitantes en 1901 | un millón de habitantes en mil novecientos uno
es | Isabel II y Alfonso XIII | Isabel segunda y Alfonso trece
es | el 3 ha ganado 3 ha de tierra | el tres ha ganado tres hectáreas de tierra
es | 1 1/2 h | una hora y media
es | 5 €/m² | cinco euros por metro cuadrado
es-MX | $1,200.50 | mil doscientos pesos con cincuenta centavos
it | l'8 marzo e il 1° maggio | l'otto marzo e il primo maggio
it | il dott. Rossi alle 9.30 | il dottor Rossi alle nove e trenta
it | 1 studente nel XIX secolo | uno studente nel diciannovesimo secolo
it | all'80% per 1 h | all'ottanta per cento per un'ora
it | 1 ora a S. Maria o S. Antonio | un'ora a Santa Maria o Sant'Antonio
pt-BR | 2 das meninas, de 2 a 3 h | duas das meninas, de duas a três horas
pt-BR | na R. Augusta | na Rua Augusta
ru | к 2005 г. он | к две тысячи пятому году он
pt-BR | R$ 1.000,50 no 2º andar | mil reais e cinquenta centavos no segundo andar
pt-BR | 2 casas, 2 dias e 2 mil vezes | duas casas, dois dias e duas mil vezes
pt-BR | D. Pedro II às 2h30 | Dom Pedro segundo às duas horas e trinta
pt-PT | 16 € | dezasseis euros
ru | на ул. Мира, д. 5, т. е. рядом | на улице Мира, дом 5, то есть рядом
"""


def errors(text, heard, language):
    return Target(read(text, language)).check(heard.split(), final=True).errors


def sentences(text, language):
    return [each.spoken for each in read(text, language).sentences() if not isinstance(each, Pause)]


def unsure(text, language):
    return [doubt.written for doubt in doubts(read(text, language))]


@pytest.mark.parametrize("row", SAID.strip().splitlines())
def test_a_line_is_written_out_and_its_figures_pass_the_check(row):
    language, text, spoken = row.split(" | ")
    assert sentences(text, language) == [spoken]
    assert errors(text, text, language) == errors(text, spoken, language) == 0


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Er wurde 17. Dann ging er.", ["Er wurde siebzehn.", "Dann ging er."]),
        ("de", "Er kam am 3. Dann ging er.", ["Er kam am dritten.", "Dann ging er."]),
        ("de", "Es kostet 20. Peter zahlt.", ["Es kostet zwanzig.", "Peter zahlt."]),
        ("de", "Brot usw. Sie zahlt.", ["Brot und so weiter.", "Sie zahlt."]),
        ("es", "Son 5 km. Vamos.", ["Son cinco kilómetros.", "Vamos."]),
        ("es", "hola. qué tal", ["hola.", "qué tal"]),
        ("sv", "Han kom kl. 14, dvs. sent.", ["Han kom kl. 14, dvs. sent."]),
    ],
)
def test_a_full_stop_ends_a_sentence_only_where_it_should(language, text, expected):
    assert sentences(text, language) == expected


@pytest.mark.parametrize(
    ("language", "text", "heard", "expected"),
    [
        ("de", "am dritten Juni", "am 3. Juni", 0),
        ("de", "am dritten Juni", "am 4. Juni", 1),
        ("de", "3,50 €", "3,50 Euro", 0),
        ("es", "veintiún euros", "21 €", 0),
        ("es", "21 €", "21 $", 1),
        ("es", "a las nueve y media", "a las 9:30", 0),
        ("fr", "14 h 30", "14h13", 1),
        ("it", "dopo aver detto", "dopo avere detto", 0),
        ("pt-BR", "à janela duma casa", "a janela de uma casa", 0),
        ("pt-BR", "empurrara a porta", "empurrar a porta", 0),
        ("pt-BR", "a casa a erguer", "a casa erguer", 0),
        ("pt-BR", "abriu a porta", "abriu porta", 1),
        ("ru", "з+амок", "замок", 0),
        ("ru", "в 1984 г. он", "в 1984 году он", 0),
        ("ja", "憂鬱《ゆううつ》な顔", "憂鬱な顔", 0),
        ("ja", "憂鬱《ゆううつ》な顔", "ゆううつな顔", 0),
    ],
)
def test_the_check_counts_what_was_said_and_not_how_it_is_written(language, text, heard, expected):
    assert errors(text, heard, language) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("nl", "De 1e keer, o.a. 5 km/u bij dhr. Jansen", ["1e", "o.a.", "5", "km/u", "dhr."]),
        ("sv", "Den 1:a och 2:a, t.ex. 5 kr", ["1:a", "2:a", "t.ex.", "5", "kr"]),
        ("tr", "Fiyat %5 arttı", ["%5"]),
        ("ru", "Пётр I купил 1500 г. муки", ["I", "1500", "г."]),
        ("pl", "O godz. 14 w XIX w.", ["godz.", "14", "XIX", "w"]),
        ("ca", "El 2n de la col·lecció", ["2n"]),
        ("ru", "Купил №5 за 5 руб. в СССР", ["№5", "5", "руб.", "СССР"]),
    ],
)
def test_other_languages_sound_as_espeak_says_them_and_list_their_figures(language, text, expected):
    def sounds(ipa):
        return [symbol for symbol in ipa if symbol.isalpha() and symbol not in "ˈˌ"]

    speech = read(text, language)
    (phrases,) = phonemise(speech, language)
    assert sounds("".join(p.ipa for p in phrases)) == sounds(espeak.phonemes(text, language))
    assert unsure(text, language) == expected and not flagged(speech)


@pytest.mark.parametrize(
    ("language", "text", "sounds"),
    [
        ("fr", "84", "katʁvɛ̃katʁ"),
        ("fr", "18e", "dizyitjɛm"),
        ("fr", "19e", "diznøvjɛm"),
        ("fr", "81e", "katʁvɛ̃ynjɛm"),
        ("fr", "100e", "sɑ̃tjɛm"),
        ("fr", "100 €", "sɑ̃tøʁo"),
        ("de", "2040", "tsvaɪtaʊzəntfɪɾtsɪç"),
    ],
)
def test_number_words_have_their_right_sounds(language, text, sounds):
    ((phrase,),) = phonemise(read(text, language), language)
    assert phrase.ipa.translate(str.maketrans("", "", "ˈˌ ")) == sounds


@pytest.mark.parametrize(
    ("language", "text", "heard", "faults"),
    [
        ("pt-BR", "a torre dos Tructesindos caiu", "a torre dos Troctezindos caiu", 0),
        ("pt-BR", "o filho chegava", "o fio chegava", 1),
        ("fr", "le père Forestan d'abord", "le père Foreston d'abord", 0),
        ("fr", "il vient d'abord", "il vient d'accord", 1),
    ],
)
def test_only_a_rare_word_is_cleared_by_its_sound(language, text, heard, faults):
    found = Target(read(text, language)).check(heard.split(), final=True, by_sound=True)
    assert errors(text, heard, language) and len(found.faults) == faults


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("10s of thousands, 100s of them", "tens of thousands, hundreds of them"),
        ("10s of silence", "ten seconds of silence"),
        ("Call 1-800-FLOWERS", "Call one, eight hundred-flowers"),
    ],
)
def test_english_figures_that_look_like_seconds_or_a_range(text, spoken):
    assert read(text).spoken == spoken


def test_a_gender_that_the_noun_does_not_show_is_unsure():
    assert unsure("21 fenêtres et 21 voitures et 22 fenêtres", "fr") == ["21"]


@pytest.mark.parametrize(
    ("language", "text", "spoken"),
    [
        ("ru", "з+амок и зам+ок", "за\u0301мок и замо\u0301к"),
        ("ja", "彼は憂鬱《ゆううつ》な顔", "彼はゆううつな顔"),
        ("ja", "一番｜獰悪《どうあく》な種族［＃「種族」に傍点］", "一番どうあくな種族"),
        ("ja", "５０％", "50%"),
        ("zh", "《红楼梦》", "红楼梦"),
    ],
)
def test_an_author_s_marks_decide_the_reading(language, text, spoken):
    assert read(text, language).spoken == spoken


PIECES = "0 1 21 3,5 1.000 1984 999999999999999 ½ / . , : - h € R$ % º er e I XIV km Mio mil l' am"


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*PIECES.split(), *" " * 8]), min_size=1, max_size=7),
    st.sampled_from(["de", "fr", "es", "it", "pt"]),
)
def test_no_digit_is_left_and_the_words_that_were_said_pass(pieces, language):
    text = "Ja " + "".join(pieces)
    spoken = read(text, language).spoken
    assert not any(map(str.isdecimal, spoken))
    assert errors(text, spoken, language) == 0
    assert errors(text, text + " no no", language) > 0


@pytest.mark.parametrize(
    ("language", "text", "said"),
    [
        ("de", "Ich zähle bis 3. Kinder, kommt her!", "bis drei."),
        ("de", "Er fährt bis 3. Stock", "bis dritten Stock"),
        ("de", "Dazu kommt 1/2 l Milch", "ein halber Liter"),
        ("pt", "Custa 12$50", "doze escudos e cinquenta centavos"),
    ],
)
def test_one_of_two_possible_readings_is_listed_as_unsure(language, text, said):
    assert said in read(text, language).spoken and len(unsure(text, language)) == 1


def test_old_portuguese_money_has_its_sign_after_the_thousands():
    assert read("2$000 réis, 5$500, 1:200$000", "pt").spoken == (
        "dois mil réis, cinco mil e quinhentos réis, um conto e duzentos mil réis"
    )
