"""German. An ordinal is a number with a full stop, and the words before it decide its ending."""

import regex

from takesmith.engine.languages.written_out import WrittenOut
from takesmith.engine.text import cldr
from takesmith.engine.text.abbreviations import INNER_STOP, table
from takesmith.engine.text.figures import calendar, numerals
from takesmith.engine.text.figures.wording import Gender, Wording, is_among
from takesmith.engine.text.rules import Rule, RuleMatch, Said
from takesmith.engine.text.symbols import WRITE_IT_OUT

_DATIVE = "mit nach bei seit von zu aus ab außer gegenüber in an auf unter vor hinter neben"
_ACCUSATIVE = "für durch gegen ohne um bis über"
_CONTRACTED = "am im vom zum zur beim"
_POSSESSIVE = "(?:[mdsk]?ein|ihr|unser|eue?r)"
_DETERMINER = rf"d(?:er|ie|as|e[mns])|(?:dies|jed|jen)e[rsmn]?|{_POSSESSIVE}(?:e[rsmn]?)?|[ai]ns"
# The two words before a number, or before the first of several, as in "vom 3. bis 5. Juni".
_BEFORE = regex.compile(
    r"(?r)(?:\b(\p{L}+) )?\b(\p{L}+) (?:[\d.]+\.(?:,| und| u\.| oder| bis| ?[–/-]) ?)*\Z"
)
_VERB = regex.compile(r"\w{3,}te?|hatte?n?|habe|gab|bekam")  # as in "Das kostet 20. Peter zahlt."
_SUBJECT = r"\b(?:ich|du|er|sie|wir|man) (?:\p{L}+ ){0,3}"
_LINKING_VERB = r"\b(?:bin|bist|ist|sind|war\w{0,2}|w[ieu]rd\w{0,2}|bleib\w+) (?:\p{L}+ ){0,3}"
_STRONG = {"masculine": "er", "feminine": "e", "neuter": "es"}


def _before(token: RuleMatch) -> tuple[str, str]:
    found = _BEFORE.search(token.left)
    return ((found[1] or "").lower(), found[2].lower()) if found else ("", "")


def _ending(token: RuleMatch, gender: Gender) -> str:
    """The ending that an adjective would have here."""
    earlier, word = _before(token)
    if word == "der":
        return "en" if gender == "feminine" or is_among(earlier, _DATIVE) else "e"
    if regex.fullmatch(rf"die|das|[ai]ns|(?:dies|jed|jen)es?|{_POSSESSIVE}e", word):
        return "e"
    if regex.fullmatch(_POSSESSIVE, word):
        return "es" if gender == "neuter" else "er"
    if regex.fullmatch("(?:dies|jed|jen)er", word) and gender == "masculine":
        return "e"
    if regex.fullmatch(_DETERMINER, word) or is_among(word, _CONTRACTED):
        return "en"
    if is_among(word, _DATIVE):
        return "er" if gender == "feminine" else "em"
    return "en" if is_among(word, _ACCUSATIVE) and gender == "masculine" else _STRONG[gender]


def _case_ending(token: RuleMatch, gender: Gender) -> str | None:
    """The ending of "ein" after a preposition, or as an object. None if neither is seen."""
    if is_among(_before(token)[1], f"{_DATIVE} {_ACCUSATIVE}"):
        return _ending(token, gender)
    is_object = token.follows(_SUBJECT) and not token.follows(_LINKING_VERB)
    return "en" if is_object and gender == "masculine" else None


def _regnal_case(token: RuleMatch, is_queen: bool, is_genitive: bool) -> tuple[str, str]:
    """The article and the ending, as in "unter Karl dem Fünften"."""
    found = regex.search(r"(?r)\b(\p{L}+) (?:(?:König|Kaiser|Papst)\w* )?\w+ \Z", token.left)
    word = found[1] if found else ""
    if is_genitive:
        return "der" if is_queen else "des", "n"
    if is_among(word, _DATIVE):
        return "der" if is_queen else "dem", "n"
    if is_among(word, _ACCUSATIVE) and not is_queen:
        return "den", "n"
    return "die" if is_queen else "der", ""


class German(Wording):
    signs = table("""
        , = Komma; . = Punkt; - = minus; + = plus; / = pro; – = bis; & = und; : = zu; × = mal;
        ÷ = geteilt durch; § = Paragraf; @ = at; ± = plus minus; = = gleich;
    """)
    cents = {"": "Cent", "GBP": "Penny/Pence", "CHF": "Rappen", "DEM": "Pfennig"}
    own_currencies = {"Euro": "EUR", "DM": "DEM"}
    own_units = table("""
        qm = Quadratmeter; Pfd = Pfund; Stk = Stück; PS = P S; sek = Sekunde/Sekunden;
    """)
    scales = table("""
        Tsd = tausend; Mio = Million/Millionen; Mrd = Milliarde/Milliarden;
        Bio = Billion/Billionen;
    """)
    hour_marks = "Uhr|h"
    time_words = "um"
    spoken_times = ("{h} Uhr {m}", "{h} {m} Uhr", "{h} {m}")
    declined_halves = ("einen halben", "einem halben", "einer halben", "ein halbes")

    genders = {
        r"uhr|.*(?:chen|lein|ment|[^a]um|jahr|mal|hundert|tausend|kapitel|buch|kind|haus|spiel|tor"
        r"|stück|zimmer|bild|land|werk|geschoss|quartal|semester|gebot|reich|pfund|gramm|prozent"
        r"|ende|auge|gebäude|rennen|treffen|konzert|auto|glas|[^e]ei"
        r"|level|bataillon|fest)": "neuter",
        r".*(?:name|junge|(?<!se)kunde|käse|gedanke|buchstabe|sprung|dollar|franken)": "masculine",
        r".*(?:e|ung|heit|keit|schaft|ion|tät|ik|ei|enz|anz|[^e]ur|erin|frau|nacht|stadt|welt|zeit"
        r"|hand|tür|zahl|fahrt|person|liga|mutter|tochter|schwester|mark|wahl|tour)": "feminine",
        r".*(?:er|ling|ismus|ist|tag|mann|platz|stock|teil|akt|band|satz|versuch|krieg|monat|rang"
        r"|euro|cent|grad|punkt|hund|gang|schritt|fall|sieg|lauf"
        r"|abschnitt|advent|bezirk)": "masculine",
    }
    plural = ".+"
    adjectives = r"\p{Ll}+e[mnrs]?"
    function_words = (
        f"{_DATIVE} {_ACCUSATIVE} {_CONTRACTED} der die das dem den des ein eine einer einem einen "
        "ich du er sie es wir ihr man mein meine sein seine ihre dies diese dieser dieses und oder "
        "aber doch denn dann da dort hier so als wenn weil dass ob wie was wer wo warum nun jetzt "
        "danach damals heute noch auch nur nicht alle alles ja nein später deshalb trotzdem"
    )
    capital_noun = rf"(?!(?i:{function_words.replace(' ', '|')})\b)\p{{Lu}}"
    label_words = (
        "kapitel band teil akt szene buch seite nummer nr s artikel art absatz abs abschnitt gleis "
        "zimmer raum platz stufe level klasse linie jahr jahre jahres anno sommer winter herbst"
    )
    between_words = "zwischen"
    date_words = "am vom zum"
    king_words = (
        "ludwig karl friedrich wilhelm heinrich otto franz joseph josef leopold ferdinand konrad "
        "maximilian rudolf georg peter alexander nikolaus philipp richard napoleon pius paul leo "
        "johannes benedikt gregor ramses august gustav eduard charles"
    )
    queen_words = "elisabeth elizabeth katharina maria victoria viktoria isabella kleopatra anna"

    abbreviations = table("""
        Dr = Doktor; Prof = Professor; Hr. = Herr; Hrn. = Herrn; Frl. = Fräulein;
        Dipl.-Ing. = Diplomingenieur; Ing. = Ingenieur; Mr = Mister; Mrs = Missis;
        z. B. = zum Beispiel; d. h. = das heißt; u. a. = unter anderem; z. T. = zum Teil;
        v. a. = vor allem; u. U. = unter Umständen; i. d. R. = in der Regel; z. Zt. = zur Zeit;
        bzw = beziehungsweise; ca. = circa; evtl = eventuell; ggf = gegebenenfalls; vs. = versus;
        inkl. = inklusive; exkl. = exklusive; zzgl. = zuzüglich; vgl. = vergleiche; Tel. = Telefon;
        bzgl. = bezüglich; bspw. = beispielsweise; geb. = geboren; gest. = gestorben; Nr = Nummer;
        Hrsg. = Herausgeber; Fa. = Firma; Abt. = Abteilung; Aufl. = Auflage;
        einschl. = einschließlich; gem. = gemäß; lt. = laut; insb. = insbesondere; Mag. = Magister;
        Pfr. = Pfarrer; u. = und; z. Hd. = zu Händen; Anm. = Anmerkung; allg. = allgemein;
    """)
    closing_abbreviations = table("""
        usw = und so weiter; etc = et cetera; usf. = und so fort; v. Chr. = vor Christus;
        n. Chr. = nach Christus; o. Ä. = oder Ähnliches; Str. = Straße; s. o. = siehe oben;
        s. u. = siehe unten; Jh. = Jahrhundert; Jhd. = Jahrhundert; MwSt = Mehrwertsteuer;
        Hbf = Hauptbahnhof; u. v. m. = und vieles mehr; e. V. = E V;
    """)
    before_names = table("St = Sankt; Fr. = Frau; med. = med; Fam. = Familie")
    before_numbers = table("""
        S. = Seite; Kap. = Kapitel; Bd. = Band; Abs. = Absatz; Art. = Artikel; Abb. = Abbildung;
        Tab. = Tabelle; max. = maximal; min. = mindestens; mind. = mindestens; rd. = rund;
        Zi. = Zimmer;
    """)

    def cardinal(self, number: int, gender: Gender | None = None) -> str:
        return super().cardinal(number, gender if number == 1 else None)

    def ordinal(self, number: int, gender: Gender = "masculine", before_noun: bool = False) -> str:
        return cldr.spell(number, "de", "ordinal")

    def count(self, number: int, counted: str, gender: Gender, token: RuleMatch) -> str:
        if number == 1 and counted != "Uhr" and (ending := _case_ending(token, gender)):
            return f"ein{ending}".removesuffix("es")
        return self.cardinal(number, gender)

    def year(self, number: int) -> str:
        return cldr.spell(number, "de", "numbering-year")

    def day(self, number: int, token: RuleMatch) -> str:
        return self.ordinal(number)[:-1] + _ending(token, "masculine")

    def time(self, hour: int, minute: int, has_mark: bool) -> str:
        minutes = self.cardinal(minute) if minute else ""
        return self.join(self.cardinal(hour, "neuter"), "Uhr", minutes)

    def fraction(self, above: int, below: int) -> str:
        if below == 2:
            return "ein halb" if above == 1 else f"{self.cardinal(above)} halbe"
        part = regex.sub(r"^ein(?=hundert|tausend)", "", self.ordinal(below)).capitalize()
        return f"{self.cardinal(above, 'neuter')} {part}l"

    def half(self, gender: Gender) -> str:
        return f"{self.cardinal(1, gender)} halb{_STRONG[gender]}"

    def count_half(self, gender: Gender, token: RuleMatch) -> str:
        ending = _case_ending(token, gender)
        return f"ein{ending} halben" if ending in ("em", "en", "er") else self.half(gender)

    def shows_case(self, counted: str, token: RuleMatch) -> bool:
        """Only a masculine object differs from a subject."""
        is_masculine = self.gender(counted) in ("masculine", None)
        return not (is_masculine and token.previous) or bool(_case_ending(token, "masculine"))

    def mixed(self, whole: str, fraction: str) -> str:
        whole = "ein" if whole == "eine" else whole
        return f"{whole}einhalb" if fraction == "ein halb" else f"{whole} {fraction}"

    def percent(self, number: str, name: str) -> str:
        return f"{'ein' if number == 'eins' else number} {name}"

    def decimals(self, digits: str) -> str:
        return self.digits(digits)

    def regnal(self, number: int, gender: Gender) -> str:
        return f"{'die' if gender == 'feminine' else 'der'} {self.ordinal(number).capitalize()}"

    def other_spellings(self, word: str) -> list[str]:
        others = {"jh": ["Jahrhunderts"], "s": ["Satz"], "hl": ["heilige", "heiligen", "heiliger"]}
        return [word + "aße"] if word.endswith("str") else others.get(word, [])

    def head(self, name: str) -> str:
        return regex.split("[ -]", name.partition(" pro ")[0].removesuffix(" Celsius"))[-1]

    def is_noun(self, word: str) -> bool:
        return word[0].isupper() and super().is_noun(word)

    def own_rules(self) -> list[Rule]:
        # The full stop is left as punctuation where it also ends the sentence.
        stop = rf"(?:{INNER_STOP}|\.(?=[/-]| ?{self.capital_noun})|(?=\.))"
        return [
            Rule(
                rf"(?!{calendar.DATE}){calendar.DAY}\.{calendar.MONTH}{stop}(?!\.?\d)", self._date
            ),
            Rule(rf"(?!{calendar.DATE})(?P<number>\d{{1,9}})(?!\.\d){stop}", self._ordinal),
            Rule(rf"(?<!\w)(?P<numeral>{numerals.SMALL_ROMAN}){stop}", self._numeral),
            Rule(
                r"(?P<number>\d{1,4})(?P<rest>ern?\b|-?(?:mal|fach|\p{Ll}+ig)\p{Ll}*)", self._word
            ),
            Rule(r"(?P<number>\d{1,4})-?s?te(?P<rest>[mnrs]?)\b", self._spelled_ending),
            Rule(rf"[1-9]\d?(?=\. {self.capital_noun})", self._undecided),
            Rule(r"sog\.(?= )", self._so_called),
            Rule(r"[hH]l\.(?= \p{Lu})", _holy),
            Rule(
                rf"(?<=\b(?:des|eines) [\d.]{{2,3}} )Jhd?(?=\.)(?:{INNER_STOP})?",
                lambda _: Said("Jahrhunderts", "plain"),
            ),
            Rule("§§", lambda _: "Paragrafen"),
            Rule(r"(?<=(?:§|Abs\.) ?\d{1,4}[a-z]? )S\.(?= ?\d)", lambda _: Said("Satz", "plain")),
            Rule(rf"(?P<name>\p{{Lu}}\p{{Ll}}{{1,30}})str(?=\.)(?:{INNER_STOP})?", _street),
        ]

    def _date(self, token: RuleMatch) -> str | None:
        if not (token.text.endswith(".") or is_among(token.previous, self.date_words)):
            return None
        return calendar.say_date(self, self.day(int(token["day"]), token), int(token["month"]), "")

    def _ordinal(self, token: RuleMatch) -> Said | None:
        number = int(token["number"])
        if not token.left and token.right.strip() == "." and not 1000 < number < 2100:
            return Said(self.ordinal(number) + "r", guess=WRITE_IT_OUT)  # a rank, or a bare number
        return self._adjective(number, token) if number else None

    def _adjective(self, number: int, token: RuleMatch) -> Said | None:
        word, described = _before(token)[1], self.noun_after(token)
        is_month = token.next.lower() in self.month_numbers or token.precedes(
            r"\p{L}{3}"
        )  # "3.Mai"
        gender = "masculine" if is_month else self.gender(described)
        has_article = regex.fullmatch(_DETERMINER, word) or is_among(word, _CONTRACTED)
        is_sure = has_article or is_month or not regex.match(r"\.| ?\p{Lu}", token.right)
        is_count = is_among(word, f"{self.label_words} um bin bist ist sind war waren wird wurde")
        is_count |= token.previous.islower() and bool(_VERB.fullmatch(word))
        is_count |= word == "bis" and not gender
        is_count |= token.follows(r"zähl\w* (?:\w+ ){0,4}(?:bis|auf) ")
        could_end = number > 999 or is_count or not described or token.follows(r"[\d:–-]")
        if could_end and not (is_sure and (number < 1000 or has_article)):
            return None
        is_plural = word == "die" and described.endswith("en")
        ending = "en" if is_plural else _ending(token, gender or "masculine")
        is_guess = not (is_sure or gender) or (not gender and ending in ("er", "em"))
        # With no article, a number after a preposition may as well end its sentence.
        is_guess |= not is_sure and is_among(word, f"{_DATIVE} {_ACCUSATIVE}")
        return Said(self.ordinal(number)[:-1] + ending, guess=WRITE_IT_OUT if is_guess else None)

    def _numeral(self, token: RuleMatch) -> Said | None:
        number, name = numerals.value(token["numeral"]), token.previous
        rulers = f"{self.king_words} {self.queen_words}"
        is_ruler = is_among(name, rulers)
        is_genitive = not is_ruler and is_among(name.removesuffix("s"), rulers)
        is_name = name[:1].isupper() and self.is_noun(name) and not is_among(name, self.label_words)
        goes_on = token.precedes(r" (?-i:\p{Ll})")
        if is_ruler or is_genitive or (is_name and number > 1 and goes_on):
            is_queen = is_among(name.removesuffix("s"), self.queen_words)
            article, ending = _regnal_case(token, is_queen, is_genitive)
            return Said(f"{article} {self.ordinal(number).capitalize()}{ending}")
        is_initial = len(token["numeral"]) == 1 and (is_name or not name)
        has_stop = token.text.endswith(".")
        return self._adjective(number, token) if has_stop and not is_initial else None

    def _undecided(self, token: RuleMatch) -> Said:
        """In "Er wurde 3. Sieger" and "Er wurde 3. Peter lachte", only the sense tells."""
        return Said(self.cardinal(int(token.text)), guess=WRITE_IT_OUT)

    def _word(self, token: RuleMatch) -> str:
        """As in "80er", "3-mal" and "18-jährig"."""
        number, rest = int(token["number"]), token["rest"].lstrip("-")
        return (self.year(number) if rest[:2] == "er" else self.cardinal(number, "neuter")) + rest

    def _so_called(self, token: RuleMatch) -> Said:
        ending = _ending(token, self.gender(self.noun_after(token)) or "feminine")
        return Said("sogenannt" + ending, "plain", guess=WRITE_IT_OUT)

    def _spelled_ending(self, token: RuleMatch) -> str:
        return self.ordinal(int(token["number"])) + token["rest"]


def _holy(token: RuleMatch) -> Said:
    gender: Gender = "feminine" if token.next.endswith(("a", "e", "th")) else "masculine"
    return Said("heilig" + _ending(token, gender), "plain", guess=WRITE_IT_OUT)


def _street(token: RuleMatch) -> Said:
    return Said(token["name"] + "straße", "plain")


LANGUAGE = WrittenOut("de", German)
