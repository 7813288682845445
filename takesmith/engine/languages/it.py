"""Italian."""

import regex

from takesmith.engine.languages.written_out import WrittenOut
from takesmith.engine.text.abbreviations import table
from takesmith.engine.text.figures.wording import Gender, Wording, is_among
from takesmith.engine.text.rules import Rule, RuleMatch, Said
from takesmith.engine.text.symbols import WRITE_IT_OUT


class Italian(Wording):
    signs = table("""
        , = virgola; . = punto; - = meno; + = più; / = al; – = a; & = e; : = a; × = per;
        ÷ = diviso; § = paragrafo; @ = chiocciola; ± = più o meno; = = uguale;
    """)
    of = "di"
    elides = True
    merges_vowels = True
    with_cents = "e"
    cents = {"": "centesimo/centesimi", "GBP": "penny/pence"}
    own_currencies = {"₤": "ITL"}
    own_units = table("""
        % = per cento; t = tonnellata/tonnellate; mq = metro quadrato/metri quadrati;
        kmq = chilometro quadrato/chilometri quadrati; sec = secondo/secondi; gr = grammo/grammi;
        km/h = chilometro all'ora/chilometri all'ora;
    """)
    scales = table("k = mila; mln = milione/milioni; mld = miliardo/miliardi")
    ordinal_endings = {"º": "masculine", "°": "masculine", "ª": "feminine", "^": "feminine"}
    time_words = "ore alle dalle le delle"
    spoken_times = ("{h} e {m}", "{h} {m}", "{h} e {m} minuti")
    clock_quarters = {15: "un quarto", 30: "mezza|mezzo"}
    last_regnal_ordinal = 100

    genders = {
        r"problema|sistema|tema|programma|poeta|pianeta|clima|papa|cinema|mese|cane|nome|paese"
        r"|pane|padre|piede|fiume|mare|ponte|pesce|bicchiere|milione"
        r"|caffè|.*(?:ore|ame|ume|ante)": "masculine",
        r"mano|foto|moto|auto|radio|notte|parte|classe|chiave|madre|nave|torre|voce|luce|legge"
        r"|serie|.*(?:a|tà|tù|ione|trice|udine)": "feminine",
        r".*[^e]": "masculine",
    }
    plural = r".*[aeioà]"
    adjectives = "grand[ei]|gran|giovan[ei]|brev[ei]"
    function_words = (
        "il lo la i gli le un una uno di del dello della dei degli delle a ad al allo alla ai agli "
        "alle da dal dalla in nel nella nei con su sul sulla per tra fra e ed o ma che se non si "
        "mi "
        "ti ci vi ne è sono era fu ha hanno io tu lui lei noi voi loro più meno come quando poi "
        "questo questa circa sotto sopra dopo allora"
    )
    feminine_words = "la della alla nella dalla sulla"
    feminine_partitive = "delle"
    label_words = (
        "capitolo cap tomo libro parte atto scena volume vol pagina pag numero n articolo art "
        "titolo "
        "anno camera stanza linea livello binario canto"
    )
    between_words = "tra fra"
    date_words = "il del dal al nel l' dell' nell' dall' all'"
    king_words = (
        "carlo luigi federico enrico emanuele umberto filippo giovanni paolo pio leone benedetto "
        "gregorio giulio sisto clemente bonifacio alessandro napoleone ferdinando francesco "
        "giorgio "
        "riccardo guglielmo urbano innocenzo"
    )
    queen_words = "elisabetta caterina maria giovanna isabella cleopatra"

    abbreviations = table("""
        sig. = signor; sig.ra = signora; sig.na = signorina; sigg. = signori; dott = dottor;
        dott.ssa = dottoressa; dr = dottor; dr.ssa = dottoressa; prof. = professor;
        prof.ssa = professoressa; avv. = avvocato; ing. = ingegner; arch. = architetto;
        rag. = ragionier; geom. = geometra; mons. = monsignor; egr. = egregio;
        gent.mo = gentilissimo; spett. = spettabile; ad es. = ad esempio; p. es. = per esempio;
        es. = esempio; ca. = circa; cfr. = confronta; tel. = telefono; p.zza = piazza;
        p.za = piazza; dip. = dipartimento; fraz. = frazione; prov. = provincia; cav. = cavalier;
        f.lli = fratelli; v.le = viale; c.so = corso; nº = numero; pag. = pagina; pagg. = pagine;
    """)
    closing_abbreviations = table("""
        ecc. = eccetera; etc = eccetera; a. C. = avanti Cristo; d. C. = dopo Cristo;
    """)
    before_names = table("S. = San; on. = onorevole; sen. = senatore; gen. = generale")
    before_numbers = table("""
        n. = numero; nr. = numero; p. = pagina; pp. = pagine; cap. = capitolo; art. = articolo;
        vol. = volume; fig. = figura; sec. = secolo;
    """)

    def own_rules(self) -> list[Rule]:
        return [
            Rule(r"(?<!\p{Lu}\. ?)S\. ?(?P<name>\p{Lu}\p{Ll}{2,30})(?!\w)", _saint),
            Rule(r"1 (?P<noun>[aeiou]\p{Ll}{2,30})(?![\w'])", self._elided_one),
        ]

    def _elided_one(self, token: RuleMatch) -> str | None:
        is_counted = self.is_noun(token["noun"]) and not is_among(token.previous, self.label_words)
        is_feminine = self.gender(token["noun"]) == "feminine"
        return f"un'{token['noun']}" if is_counted and is_feminine else None

    def cardinal(self, number: int, gender: Gender | None = None) -> str:
        return super().cardinal(number, gender if number == 1 else None)

    def count(self, number: int, counted: str, gender: Gender, token: RuleMatch) -> str:
        takes_uno = gender == "masculine" and regex.match(r"(?i)s[^aeiou]|[zxy]|gn|ps", counted)
        return self.cardinal(number, None if takes_uno else gender)

    def time(self, hour: int, minute: int, has_mark: bool) -> str:
        hours = self.cardinal(hour, "feminine")
        return f"{hours} e {self.cardinal(minute)}" if minute else hours

    def fraction(self, above: int, below: int) -> str:
        part = "mezzo" if below == 2 else self.ordinal(below)
        return f"{self.cardinal(above, 'masculine')} {part if above == 1 else part[:-1] + 'i'}"

    def half(self, gender: Gender) -> str:
        return "mezza" if gender == "feminine" else "mezzo"

    def mixed(self, whole: str, fraction: str) -> str:
        return super().mixed(regex.sub("^un$", "uno", whole), fraction.replace("un mezzo", "mezzo"))

    def numbered(self, number: int, label: str) -> str:
        return self.ordinal(number, self.gender(label) or "masculine")

    def other_spellings(self, word: str) -> list[str]:
        """Recognisers drop and restore the vowel of "aver" and "quand'ecco" as they please."""
        if word == "s":
            return ["santa", "santo", "sant"]
        if "'" in word:
            return [word.replace("'", f"{vowel} ") for vowel in "aeio"]
        return (
            [word + "e"] if regex.search("..[aeio]r$", word) else [regex.sub("(?<=.)è", "é", word)]
        )

    def join(self, *words: str) -> str:
        return super().join(*words).replace("una ora", "un'ora").replace("al ora", "all'ora")


def _saint(token: RuleMatch) -> Said:
    """The letter may also be someone's initial."""
    name = token["name"]
    if name[0] in "AEIOU":
        title = "Sant'"
    elif name.endswith("a") and name not in ("Luca", "Nicola", "Mattia", "Barnaba"):
        title = "Santa "
    else:
        title = "Santo " if regex.match("S[^aeiou]", name) else "San "
    return Said(title + name, "plain", guess=WRITE_IT_OUT)


LANGUAGE = WrittenOut("it", Italian)
