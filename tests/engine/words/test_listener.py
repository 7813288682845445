"""What a listener would and would not count as an error."""

import pytest

from takesmith.engine.scoring.words import Fault, Target
from takesmith.engine.text import read


def check(text, heard, language="en", final=True, **pronunciations):
    return Target(read(text, language, pronunciations)).check(heard.split(), final=final)


SAME = [
    ("Bring forty arrows.", "Bring 40 arrows."),
    ("twenty seven guards", "27 guards"),
    ("in twenty nineteen", "in 2019"),
    ("The 31st boat sails at 9:00 AM.", "the thirty-first boat sails at nine a.m."),
    ("It rose 4% to $12,000.", "it rose four per cent to twelve thousand dollars"),
    ("120,005 men", "one hundred twenty thousand and five men"),
    ("a hundred and one", "101"),
    ("room 304", "room three oh four"),
    ("Agent 007", "agent double oh seven"),
    ("call 555-0134", "call five five five oh one three four"),
    ("€7 billion", "seven billion euros"),
    ("$0.75", "75 cents"),
    ("5'10\" tall", "five foot ten tall"),
    ("2 million kg on 8 m²", "two million kilograms on eight square metres"),
    ("I'll try your patience", "aisle try your patients"),
    ("at 9:15,", "at 9.15"),
    ("on 4 March 1921", "on the fourth of March nineteen twenty-one"),
    ("2031-12-09", "December ninth, twenty thirty-one"),
    ("the 1960s", "the nineteen sixties"),
    ("1½ cups", "one and a half cups"),
    ("It's -5°C", "it is minus five degrees Celsius"),
    ("10-15 men", "ten to fifteen men"),
    ("5 km away", "five kilometres away"),
    ("Henry VIII", "Henry the 8th"),
    ("Charles I was king", "Charles the first was king"),
    ("World War I", "world war one"),
    ("Run, Stormcaller!", "Run, storm caller"),
    ("I scream", "ice cream"),
    ("The knight tolled the bell.", "the night told the belle"),
    ("They're here", "There hear"),
    ("Oh, I can’t, I won't", "O I can not I will not"),
    ("We're gonna be goin' home", "we are going to be going home"),
    ("Her favourite grey theatre", "her favorite gray theater"),
    ("the travellers' organisation", "the travelers organization"),
    ("Dr. Lee of Baker St.", "doctor Lee of Baker Street"),
    ("the U.S. & the FBI", "the US and the F.B.I."),
    ("No. 5, e.g. R2-D2", "number five for example R two D two"),
    ("A naïve café", "a naive cafe"),
    ("Wait—no...yes -- fine", "wait no yes fine"),
    ("Hm. Nooo! W-what?", "Hmm. No. What?"),
]
# The line has the words, and the recogniser writes figures that could be said in other ways too.
AS_FIGURES = [
    ("1,500,000", "1.5 million"),
    ("£3.40", "three pounds forty"),
    ("$9/hr", "nine dollars an hour"),
    ("$20 or $30", "twenty or thirty dollars"),
    ("the 9.30 train", "the nine thirty train"),
    ("the 1960s-80s", "the nineteen sixties to eighties"),
    ("1/3rd or 5/2", "a third or five halves"),
    ("at 6:45", "at quarter to seven"),
    ("by 18:00", "by six p.m."),
]
DIFFERENT = [
    ("Bring forty arrows.", "Bring 14 arrows."),
    ("27", "2007"),
    ("$12,000", "twelve thousand"),
    ("$5", "£5"),
    ("$1.20", "$120"),
    ("4%", "4"),
    ("9:00 AM", "9:00 PM"),
    ("9:30", "9:13"),
    ("1.5", "15"),
    ("2.05", "2.5"),
    ("1/2", "12"),
    ("-5 degrees", "5 degrees"),
    ("31st", "thirty one"),
    ("on 5 May", "on 6 May"),
    ("Oh", "zero"),
    ("Then I went", "Then one went"),
    ("we're", "were"),
    ("I can go", "I can't go"),
    ("the flour", "the floor"),
    ("the cat", "the cats"),
    ("go home", "go go home"),
    ("Well (he said) no", "Well he no"),
]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_the_same_speech_written_two_ways_has_no_errors(one, other):
    assert check(one, other).errors == check(other, one).errors == 0


@pytest.mark.parametrize(("heard", "text"), AS_FIGURES)
def test_figures_that_were_heard_stand_for_any_way_of_saying_them(heard, text):
    assert check(text, heard).errors == 0


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("Henry VIII", "Henry the 8th", "Henry Roman eight"),
        ("Rocky III", "Rocky 3", "Rocky the third"),
        ("GIVE IT TO US!", "Give it to us.", "Give IT to US."),
        ("the US flag", "the U.S. flag", "the us flag"),
        ("1250 men", "1,250 men", "twelve fifty men"),
        ("a 50-50 chance", "a 50-50 chance", "a 50 to 50 chance"),
        ("dial 911", "dial 911", "dial nine hundred and eleven"),
        ("on Maple Dr.", "on Maple Drive", "on Maple Doctor"),
        ("It is made of lead.", "It is made of led.", "It is made of leed."),
        ("Please read it.", "Please reed it.", "Please red it."),
        ("Shh, listen.", "Sh, listen.", "S H H, listen."),
        ("W-what is it?", "Wha what is it?", "Double you what is it?"),
        ("Mrs. Lee, y'know.", "Misses Lee, you know.", "Mister Lee, you know."),
        ("Hmm.", "Hm.", "..."),
    ],
)
def test_the_check_does_not_agree_with_a_misreading(text, right, wrong):
    assert check(text, right).errors == 0
    assert check(text, wrong).errors > 0


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_one_wrong_missing_or_extra_word_is_one_error(one, other):
    assert check(one, other).errors == check(other, one).errors == 1


@pytest.mark.parametrize(("text", "heard"), SAME)
def test_every_prefix_of_a_right_reading_is_right(text, heard):
    words, target = heard.split(), Target(read(text))
    if heard != "ice cream":  # "ice" alone is no start of "I scream"
        assert [target.check(words[:n], final=False).errors for n in range(len(words))] == [
            0
        ] * len(words)


def test_a_prefix_may_not_drop_an_ending():
    assert check("He walked home", "He walk", final=False).errors == 1


@pytest.mark.parametrize(
    ("language", "text", "heard", "errors"),
    [
        ("de-DE", "Daß 21 Äpfel ins Meer fielen", "dass einundzwanzig äpfel ins mehr fielen", 0),
        ("de", "1 Hund, 3,5 %", "ein Hund drei Komma fünf Prozent", 0),
        ("de", "21 Äpfel", "zwölf Äpfel", 1),
        ("fr", "J'ai 80 vers", "j’ai quatre-vingts verres", 0),
        ("es", "Tengo 1.000 años", "tengo mil años", 0),
        ("ru", "Ещё 5 раз", "еще пять раз", 0),
        ("hi", "नमस्ते दुनिया", "नमस्ते दुनिय", 1),
        ("zh", "我有一百零三个苹果。", "我有 103个苹果", 0),
        ("zh", "我有三个苹果。", "我有 四个 苹果", 1),
        ("ja", "今日は3人", "今日は三人", 0),
        ("ja", "山と川", "海と川", 1),
        ("tlh", "Qapla' 5", "qapla 5", 0),
        ("en-GB", "the source", "the sauce", 0),
        ("en-US", "the source", "the sauce", 1),
    ],
)
def test_languages(language, text, heard, errors):
    assert check(text, heard, language).errors == errors


def test_languages_without_spaces_count_characters():
    result = check("我有三个苹果。", "我有 四个 苹果", "zh")
    assert (result.length, result.faults) == (6, (Fault(range(2, 3), range(1, 2)),))


def test_a_lexicon_entry_is_accepted_either_way_and_only_so():
    text, lexicon = "Ysolde Kraaven's cat waits.", {"Ysolde": "Isolde", "Kraaven": "Cray-ven"}
    assert check(text, "Isolde Craven's cat waits").wrong_words == ("Ysolde", "Kraaven's")
    assert check(text, "Isolde Craven's cat waits", **lexicon).errors == 0
    assert check(text, text, **lexicon).errors == 0
    assert check(text, "Isolde Raven's cat waits", **lexicon).errors == 1


@pytest.mark.parametrize(
    ("heard", "errors"),
    [
        ("Chivorne met Bo at Kywen", 0),
        ("Shevan met Beau at Kai when", 0),
        ("Simon met Bo at Kairwin", 1),
        ("Shivawn met Bee at Kairwin", 1),
        ("Shivawn mat Bo at Kairwin", 1),
        ("Shivawn met Bo at a Kywen", 1),
    ],
)
def test_a_lexicon_entry_may_be_spelled_as_recognisers_guess(heard, errors):
    lexicon = {"Siobhan": "Shivawn", "Caerwyn": "Kairwin", "Bo": "Beau"}
    assert check("Siobhan met Bo at Caerwyn", heard, **lexicon).errors == errors


def test_pause_tags_and_lone_punctuation_are_not_words():
    assert Target(read("“Wait. [pause 1s] — Now, for $5! ”")).words == ["Wait", "Now", "for", "$5"]


def test_faults_point_at_the_recognisers_own_words():
    heard = ["-", "Take", "uh", "thirteen", "dollars", "to", "old", "mill."]
    result = Target(read("Take $12 to the old mill.")).check(heard, final=True)
    assert result.faults == (Fault(range(1, 2), range(2, 4)), Fault(range(3, 4), range(6, 6)))
    assert (result.errors, result.length, result.wrong_words) == (3, 6, ("$12", "the"))


def test_a_written_word_is_wrong_once_however_long_it_is_to_say():
    assert check("Pay $1,234,567 now", "Pay now").errors == 1


def test_an_endless_number_is_read_digit_by_digit():
    assert check("9" * 300, "nine " * 300).errors == 0
    assert check("9" * 300, "8" * 300).errors == 1


def test_silence_has_the_worst_rate():
    assert check("Go now!", "", final=False).wer == check("Go now!", "...").wer == 1
    assert Target(read("Go now!")).cer([]) == 1


def test_character_errors_leave_out_what_is_no_error():
    target = Target(read("Ten knights rode"))
    assert target.cer(["10", "nights", "road"]) == 0
    assert target.cer(["10", "nights", "ride"]) == 1 / len("tenknightsrode")
