"""Portuguese. With no region it is Brazil's, as in CLDR."""

import regex

from takesmith.engine.languages.written_out import WrittenOut
from takesmith.engine.text.abbreviations import table
from takesmith.engine.text.figures.wording import Gender, Wording, is_among
from takesmith.engine.text.rules import Rule, RuleMatch, Said
from takesmith.engine.text.symbols import WRITE_IT_OUT


class Portuguese(Wording):
    regions = ("pt-PT",)
    signs = table("""
        , = vírgula; . = ponto; - = menos; + = mais; / = por; – = a; & = e; : = a; × = vezes;
        ÷ = dividido por; § = parágrafo; @ = arroba; ± = mais ou menos; = = igual a;
    """)
    of = "de"
    merges_vowels = True
    with_cents = "e"
    cents = {"": "centavo/centavos", "EUR": "cêntimo/cêntimos", "GBP": "pêni/pence"}
    own_units = table("t = tonelada/toneladas; hs = hora/horas; seg = segundo/segundos")
    scales = table("""
        k = mil; mi = milhão/milhões; M = milhão/milhões; bi = bilhão/bilhões;
        tri = trilhão/trilhões;
    """)
    ordinal_endings = {
        **dict.fromkeys("º ° o os ºs".split(), "masculine"),
        **dict.fromkeys("ª as ªs".split(), "feminine"),
    }
    date_format = "{day} de {month} de {year}"
    hour_marks = "h|hr?s|horas"
    time_words = "às das"
    spoken_times = ("{h} e {m}", "{h} horas e {m}", "{h} horas e {m} minutos", "{h} hora e {m}")
    clock_quarters = {30: "meia"}
    last_regnal_ordinal = 10

    genders = {
        r"(?:dia|mapa|planeta|idioma|clima|sofá|.*(?:grama|blema|stema)|tema|poema|cinema|fantasma"
        r"|nome|pé|pai|monte|dente|filme|time|byte|hectare|grau)s?|home(?:m|ns)|m[eê]s(?:es)?"
        r"|país(?:es)?|rea(?:l|is)|(?:cora[cç]|.*ilh|avi)(?:ão|ões)": "masculine",
        r"(?:mão|foto|moto|tribo|noite|tarde|parte|classe|chave|gente|mãe|torre|nave|frase|fonte"
        r"|lei|série|espécie|morte|árvore|ponte|rede|fase|equipe)s?|(?:mulher|flor|cor|dor|colher"
        r"|vez|voz|luz)(?:es)?|.*(?:[aã]s?|[çs](?:ão|ões)|dades?|tudes?|ge(?:m|ns))": "feminine",
        r".*(?:os?|ões|[oa]r(?:es)?|[aeo]l|[aéó]is|[uií]s?|m|ns)": "masculine",
    }
    adjectives = "grandes?|melhor(?:es)?|jovens|mil"
    function_words = (
        "o a os as um uma uns umas de do da dos das em no na nos nas ao aos à às e ou nem com por "
        "pelo pela para sem sobre entre até desde contra que como quando se não me te lhe é são "
        "era "
        "foi há está tem seu sua seus suas mais menos mas pois este esta estes estas ele ela eles "
        "elas eu todos todas muitos muitas depois antes então"
    )
    feminine_words = "as às das pelas à"
    feminine_partitive = "das|delas|destas|dessas"
    label_words = (
        "capítulo cap tomo livro parte ato acto cena volume vol página pág número n artigo art "
        "título ano dia quarto sala linha nível canto"
    )
    between_words = "entre"
    date_words = "dia em o do no"
    king_words = (
        "pedro joão manuel afonso sancho fernando filipe carlos luís henrique josé paulo pio leão "
        "bento francisco napoleão jorge eduardo ricardo guilherme frederico alexandre"
    )
    queen_words = "maria isabel elizabeth catarina cleópatra"

    abbreviations = table("""
        sr = senhor; sra = senhora; sr.ª = senhora; srª = senhora; srta = senhorita;
        srs = senhores; sras = senhoras; dr = doutor; dra = doutora; dr.ª = doutora;
        prof. = professor; profa = professora; prof.ª = professora; eng. = engenheiro;
        Exmo. = excelentíssimo; Exma. = excelentíssima; p. ex. = por exemplo;
        aprox. = aproximadamente; av. = avenida; tel. = telefone; n.º = número; nº = número;
        pág. = página; págs. = páginas; apto. = apartamento; vs. = versus; séc. = século;
    """)
    closing_abbreviations = table("""
        etc = et cetera; a. C. = antes de Cristo; Ltda = limitada; d. C. = depois de Cristo;
        Cia. = companhia; V. Exa. = Vossa Excelência; V. Ex.ª = Vossa Excelência;
    """)
    before_names = table("Sta. = Santa; Sto. = Santo; S. = São; Pe. = padre; Gen. = general")
    before_numbers = table("""
        p. = página; pp. = páginas; cap. = capítulo; art. = artigo; n. = número; vol. = volume;
        fig. = figura;
    """)

    def __init__(self, code: str) -> None:
        super().__init__(code)
        if self.locale.territory not in (None, "BR"):
            self.speller, self.first_day_is_ordinal = "pt_PT", False

    def own_rules(self) -> list[Rule]:
        return [
            Rule(r"(?<!\p{Lu}\. ?)D\.(?= \p{Lu}\p{Ll})", self._dom),
            Rule(r"(?<=\b(?i:na|pela) )R\.(?= \w)", lambda _: Said("Rua", "plain")),
            Rule(
                r"(?:[Rr]s\.? ?)?(?:(?P<contos>\d{1,3}(?:\.\d{3})?)[:.](?=\d{3}\$))?"
                r"(?P<reis>\d{1,3}\$\d{3})(?!\d)(?: (?:r[ée]is|rs)\b)?",
                self._reis,
            ),
            Rule(r"(?P<whole>\d{1,3}(?:[. ]?\d{3}){0,2})\$(?P<cents>\d\d)(?!\d)", self._escudos),
        ]

    def _reis(self, token: RuleMatch) -> str:
        """The sign marks the thousands, and a million is a conto: 1:200$000."""
        contos, reis = _integer(token["contos"]), _integer(token["reis"])
        large = self._counted(contos, "conto")
        if contos and not reis:
            return f"{large} de réis"
        return self.join(large, "e" if large else "", self.cardinal(reis), "réis")

    def _escudos(self, token: RuleMatch) -> Said:
        """The sign stands for the comma, as it may with dollars too."""
        whole, cents = _integer(token["whole"]), _integer(token["cents"])
        parts = self._counted(whole, "escudo"), self._counted(cents, "centavo")
        return Said(" e ".join(filter(None, parts)) or "zero escudos", guess=WRITE_IT_OUT)

    def _counted(self, number: int, name: str) -> str:
        return f"{self.cardinal(number)} {name}{'s' * (number > 1)}" if number else ""

    def _dom(self, token: RuleMatch) -> Said:
        is_woman = token.next.endswith("a") or is_among(
            token.next, f"{self.queen_words} inês leonor"
        )
        is_known = is_woman or is_among(token.next, self.king_words)
        return Said(
            "Dona" if is_woman else "Dom", "plain", guess=None if is_known else WRITE_IT_OUT
        )

    def cardinal(self, number: int, gender: Gender | None = None) -> str:
        # Only the last group takes "e", where CLDR also gives one to "um milhão e mil e cem".
        return regex.sub(
            r"(?<=ão|ões) e (?=.*\b(?:mil|\w+ão|\w+ões) (?!milh)\w)",
            " ",
            super().cardinal(number, gender),
        )

    def other_spellings(self, word: str) -> list[str]:
        # The two countries differ in the accent of "gênero", and in joining "de uma".
        usual = regex.sub("[êô](?=[mn])", lambda vowel: {"ê": "é", "ô": "ó"}[vowel[0]], word)
        usual = regex.sub("^d(?=u(?:m|ns|mas?)$)", "de ", usual.replace("à", "a"))
        return {"d": ["dom", "dona"], "r": ["rua"]}.get(word, [usual])

    def time(self, hour: int, minute: int, has_mark: bool) -> str:
        hours = self.cardinal(hour, "feminine")
        if has_mark or not minute:
            hours += f" {self.units['h'][hour > 1]}"
        return f"{hours} e {self.cardinal(minute)}" if minute else hours

    def fraction(self, above: int, below: int) -> str:
        if below > 10 and not regex.fullmatch("10+", str(below)):
            return f"{self.cardinal(above)} {self.cardinal(below)} avos"
        part = {2: "meio", 3: "terço"}.get(below) or self.ordinal(below).removeprefix("um ")
        return f"{self.cardinal(above)} {part}{'s' * (above != 1)}"

    def half(self, gender: Gender) -> str:
        return "meia" if gender == "feminine" else "meio"

    def mixed(self, whole: str, fraction: str) -> str:
        return super().mixed(whole, fraction.replace("um meio", "meio"))


def _integer(written: str) -> int:
    return int(regex.sub(r"\D", "", written) or 0)


LANGUAGE = WrittenOut("pt", Portuguese)
