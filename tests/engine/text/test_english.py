"""How English is said. `_` marks a pause."""
# ruff: noqa: E501

import random
import time

import pytest

from takesmith.engine.text import Pause, SpokenWord, doubts, read
from takesmith.engine.text.english import heteronyms
from takesmith.engine.text.phonemes import phonemise


def said(text, language="en", **lexicon):
    parts = read(text, language, lexicon).parts
    words = [
        p.said if isinstance(p, SpokenWord) else "_"
        for p in parts
        if isinstance(p, SpokenWord | Pause)
    ]
    return " ".join(words).replace(",", "")


def sounds(text, voice="en-us", **lexicon):
    sentences = phonemise(read(text, "en", lexicon), voice)
    return " ".join(phrase.ipa for sentence in sentences for phrase in sentence)


def cases(table):
    return [tuple(map(str.strip, row.split("=>"))) for row in table.strip().splitlines()]


READINGS = """
GIVE IT TO US! => give it to us
I'M WITH THE FBI => I'm with the F B I
NASA told the US Army => Nasa told the U S Army
Ask the IT department, not the NPCs => Ask the I T department not the N P C's
I AM here at 9 AM => I am here at nine A M
Plan A is an A => Plan A is an A
Henry VIII met Pope John Paul II's cook => Henry the eighth met Pope John Paul the second's cook
Rocky III, Final Fantasy VII and John Smith III => Rocky three Final Fantasy seven and John Smith the third
XIV. The Return => fourteen _ The Return
Act Ⅳ, scene ii => Act four scene two
Parts I and II => Parts one and two
Elizabeth I was queen => Elizabeth the first was queen
Tell Henry I am here => Tell Henry I am here
the part I like => the part I like
an IV in his arm, size XL => an I V in his arm size X L
MCMLXXXIV => nineteen eighty four
Nooo! Goood. => No _ Good
Shhh, hmph, hahaha => shh hmph ha ha ha
W-what? I-I d-don't => wuh what _ I I duh don't
Th-that's b-b-but => thuh that's buh buh but
D-Day, re-rent, so-so => D Day re rent so so
C-A-T => C A T
1250 men => one thousand two hundred and fifty men
in 1066 => in ten sixty six
It cost 1500 => It cost one thousand five hundred
the 1984 elections => the nineteen eighty four elections
1914–18 => nineteen fourteen to eighteen
a 50-50 chance, open 24-7 => a fifty fifty chance open twenty four seven
10-15 men won 3-1 => ten to fifteen men won three to one
the '90s, the 1920s => the nineties the nineteen twenties
the number 100, order number 58213 => the number one hundred order number five eight two one three
dial 911 => dial nine one one
555-0142 => five five five zero one four two
+44 20 7946 0958 => plus four four two zero seven nine four six zero nine five eight
Room 304, 221B Baker Street => Room three oh four two twenty one B Baker Street
1/2 cup and 1 1/2 cups => half a cup and one and a half cups
3/4 tsp => three quarters of a teaspoon
I give it 7/10 => I give it seven out of ten
10 ft, 1 ft, a 10 ft pole => ten feet one foot a ten foot pole
5'10" => five foot ten
60 km/h at -5°C => sixty kilometers per hour at minus five degrees Celsius
5 m² or 5 in a row => five square meters or five in a row
2 + 2 = 4 => two plus two equals four
$1.50, £4, €0.75 => one dollar and fifty cents four pounds seventy five cents
a $5 bill, $2.5 million => a five dollar bill two point five million dollars
2021-03-04 => March fourth twenty twenty one
4 March 1921 => the fourth of March nineteen twenty one
Sept. 11 => September eleventh
9:00, 9:05pm, 17:00 => nine o'clock nine oh five P M seventeen hundred
Mr. Hale met Dr. Moss at No. 7 Maple Dr. => Mister Hale met Doctor Moss at Number seven Maple Drive
On Baker St. He lives at St. Paul's => On Baker Street _ He lives at Saint Paul's
12 N. Main St. is shut => twelve North Main Street is shut
J. R. Tolkien, e.g. books, etc. Then plan B. Then go => J R Tolkien for example books et cetera _ Then plan B _ Then go
The U.S. Army left the U.S. It rained => The U S Army left the U S _ It rained
No. I won't => No _ I won't
Wait... I know—no -- yes - no => Wait _ I know _ no _ yes _ no
"Stop!" he said. Well . . . no => Stop he said _ Well _ no
the sea.♪ My head~ 😊 :) <3 => the sea _ My head
R&D, #1, ~5 men => R and D number one about five men
winter.¹² Then done.[3] E=m² => winter _ Then done _ E equals M squared
She cast [Ice Lance] at [t]he horse [a sorry grey] => She cast Ice Lance at the horse a sorry grey
Press [A] => Press A
£3 10s. and 7s. 6d. for it => three pounds ten shillings and seven shillings and six pence for it
It was £1 0s. 4½d. Then 10/- more => It was one pound and four and a half pence _ Then ten shillings more
The price is 4/6d a yard, or £1/2/6d => The price is four shillings and six pence a yard or one pound two shillings and six pence
It was marked 10/6 in red => It was marked ten shillings and six pence in red
Order 0-19-853453-1 => Order zero one nine eight five three four five three one
ISBN 0 8044 2957 X => I S B N zero eight zero four four two nine five seven X
He paid 5_s._ and a fare of 1d. => He paid five shillings and a fare of one penny
Wait 5s. Add 2 l. of water on the 2d of May => Wait five seconds _ Add two liters of water on the second of May
5 mW, 5 MW, 100 Mb, 100 MB, 30 Nm => five milliwatts five megawatts one hundred megabits one hundred megabytes thirty newton meters
1 pt of cream, 12 pt type, 3 pts of damage => one pint of cream twelve point type three points of damage
In 1984 MJ won. It gave 2000 MW => In nineteen eighty four M J won _ It gave two thousand megawatts
He paid for 3d printing, and paid 3d for it => He paid for three D printing and paid three pence for it
She ran the 100m later, and took 5m of rope => She ran the one hundred meters later and took five meters of rope
The fee is due 10/13, or was paid on 1/1 => The fee is due October thirteenth or was paid on January first
5m ago, 5m people, 5m tall => five minutes ago five million people five meters tall
12 st 4 lb, 2 c. flour, 5d 3h => twelve stone four pounds two cups flour five days three hours
0x8007000E, #FF00a1, a3f9c2e => zero X eight zero zero seven zero zero zero E hash F F zero zero A one A three F nine C two E
XK7G-9M2L-4H1S => X K seven G nine M two L four H one S
1h30m15s, 2x4x8 => one hour thirty minutes fifteen seconds two by four by eight
c a t, or a, b, c => C A T or A B C
Am I a B student in a t shirt? => Am I a B student in a T shirt
I => one
I The Return => one The Return
I — I can't => I _ I can't
R2-D2 at www.example.com => R two D two at W W W dot example dot com
"""


@pytest.mark.parametrize(("text", "expected"), cases(READINGS))
def test_what_is_said(text, expected):
    assert said(text) == expected


def test_a_date_in_figures_follows_the_accent_and_is_flagged_if_it_could_be_either():
    assert said("10/06/2005") == "October sixth two thousand and five"
    assert said("10/06/2005", "en-GB") == "the tenth of June two thousand and five"
    assert [doubt.remedy for doubt in doubts.flagged(read("10/06/2005"))] == [
        "write the month's name"
    ]
    assert not doubts.flagged(read("25/12/2020"))


def test_an_endless_code_is_read_quickly():
    read("a1")  # the rules are compiled on first use
    start = time.process_time()
    assert len(read("a1" * 1000).words) == 2000
    assert time.process_time() - start < 3


def test_nothing_is_cut_short():
    assert sounds("7" * 100).count("sˈɛvən") == 100
    assert sounds("ba" * 150).count("b") == 150


HETERONYMS = """
The bars were made of lead. => lˈɛd
Her legs had turned to lead. => lˈɛd
She turned to lead us out. => lˈiːd
Lead us to the river. => lˈiːd
Last winter she read all his books. => ɹˈɛd
Could you read it out? => ɹˈiːd
She wound the old clock. => wˈaʊnd
Wash the wound well. => wˈuːnd
They will record it. => ɹɪkˈɔːɹd
He broke the record. => ɹˈɛkɚd
"""


@pytest.mark.parametrize(("text", "expected"), cases(HETERONYMS))
def test_heteronyms_follow_their_context(text, expected):
    assert expected in sounds(text).split()


def test_letters_noises_and_stammers_get_sounds_and_not_spellings():
    assert sounds("plan A") == "plˈæn ˈeɪ"
    assert sounds("Shh") == "ʃː"
    assert sounds("K-know").split()[0] == "nə"
    assert sounds("Z") == "zˈiː" and read("Z", "en-GB").words[0].ipa == "ˈzɛd"


def test_small_words_stay_weak_beside_a_word_with_its_own_sounds():
    assert sounds("the [bass](/bæs/)").split() == ["ðə", "bˈæs"]
    assert sounds("the [Ea](/ˈeɪə/)").startswith("ðɪ")


@pytest.mark.parametrize(
    ("say", "voice", "expected"),
    [
        ("/ˈkane/", "en-us", "kˈæneɪ"),
        ("/ʃɪ'vɔ:n/", "en", "ʃɪvˈɔːn"),
        ("/ˈɡoʊ.fɚ/", "en", "ɡˈəʊfə"),
        ("/ˈɡəʊfə(r)/", "en-us", "ɡˈoʊfɚ"),
        ("shi-VAWN", "en-us", "ʃivˈɔːn"),
    ],
)
def test_a_pronunciation_is_fitted_to_the_voice(say, voice, expected):
    assert (
        sounds("Name", voice, Name=say)
        == sounds(f"[Name]({say})".replace("(r)", "r"), voice)
        == expected
    )


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Stay close, {player_name}.", "{player_name}"),
        ("You have %d coins.", "%d"),
        ("That is [name]'s coat.", "[name]"),
        ("Ask [povname] first.", "[povname]"),
        ("[Persuade] Trust me.", "[Persuade]"),
        ("Oh, f*** off.", "f***"),
        ("I ♥ this town.", "♥"),
        ("Then Krzt spoke.", "Krzt"),
        ("Long live Aldric IV.", "IV"),
        ("It draws 5 mw.", "5 mw"),
        ("Add 1 pt and stir.", "1 pt"),
        ("It was 15s. a week.", "15s."),
        ("It cost 7/6.", "7/6"),
        ("Set max_health first.", "max_health"),
    ],
)
def test_what_is_left_out_or_guessed_at_is_flagged(text, written):
    assert [doubt.written for doubt in doubts.flagged(read(text))] == [written]


def test_an_unknown_name_is_unsure_but_not_flagged():
    (doubt,) = doubts.doubts(read("Then Mary met Ashina's wolf."))
    assert (doubt.written, doubt.flagged) == ("Ashina", False)
    assert [doubt.written for doubt in doubts.doubts(read("A kaldrean's comin'."))] == ["kaldrean"]


def test_sounds_are_no_doubt_for_a_model_that_is_given_letters():
    assert not doubts.flagged(read("Then Krzt spoke."), as_phonemes=False)


def test_a_heteronyms_odds_do_not_depend_on_the_order_of_its_features():
    features = list(heteronyms._weights()["live"])
    orders = (random.Random(seed).sample(features, len(features)) for seed in range(20))
    assert len({heteronyms._score("live", order) for order in orders}) == 1


@pytest.mark.parametrize("written", ["10/6", "1/2d"])
def test_figures_that_may_be_an_old_price_are_flagged(written):
    assert [doubt.written for doubt in doubts.flagged(read(f"It was {written}.", "en"))] == [
        written
    ]
