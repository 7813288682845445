"""Spanish."""

import regex

from takesmith.engine.languages.written_out import WrittenOut
from takesmith.engine.text import cldr
from takesmith.engine.text.abbreviations import table
from takesmith.engine.text.figures.wording import Gender, Wording, is_among
from takesmith.engine.text.rules import RuleMatch

# These feminine nouns take "un", for the stress on their first sound.
_STRESSED_A = "acta agua águila ala alma ancla arca área arma arpa aula ave hacha hada"


class Spanish(Wording):
    regions = ("es-MX",)
    signs = table("""
        , = coma; . = punto; - = menos; + = más; / = por; – = a; & = y; : = a; × = por; ÷ = entre;
        § = párrafo; @ = arroba; ± = más menos; = = igual a;
    """)
    of = "de"
    merges_vowels = True
    with_cents = "con"
    cents = {"": "centavo/centavos", "EUR": "céntimo/céntimos", "GBP": "penique/peniques"}
    own_currencies = {"pts": "ESP", "ptas": "ESP", "Q": "GTQ", "Bs": "BOB", "S/": "PEN"}
    own_units = table("""
        t = tonelada/toneladas; gr = gramo/gramos; hs = hora/horas; seg = segundo/segundos;
        kms = kilómetro/kilómetros;
    """)
    scales = table("k = mil; M = millón/millones; mill = millón/millones; bill = billón/billones")
    ordinal_endings = {
        **dict.fromkeys("º ° o os ᵒ ᵒˢ er ᵉʳ ro ero do to mo vo no".split(), "masculine"),
        **dict.fromkeys("ª as ᵃ ᵃˢ ra era da ta ma va na".split(), "feminine"),
    }
    date_format = "{day} de {month} de {year}"
    first_day_is_ordinal = False
    hour_marks = "h|hr?s|horas"
    time_words = "las"
    spoken_times = ("{h} {m}", "{h} y {m}", "{h} horas {m}", "{h} y {m} horas", "{h} con {m}")
    clock_quarters = {15: "cuarto", 30: "media"}
    last_regnal_ordinal = 10

    genders = {
        r"(?:día|mapa|planeta|idioma|clima|tranvía|sofá|.*(?:grama|blema|stema)|tema|poema|drama"
        r"|fantasma|hombre|nombre|coche|viaje|pie|padre|monte|bosque|parque|[dt]iente|byte)s?"
        r"|(?:avi|cami|mill|bill)(?:ón|ones)|(?:mes|país)(?:es)?": "masculine",
        r"(?:mano|foto|moto|noche|calle|tarde|parte|clase|llave|gente|madre|torre|nave|frase"
        r"|fuente|serie|especie|muerte|nube|base|fase|leche)s?|(?:mujer|flor|ley|red|piel"
        r"|señal)(?:es)?|ve(?:z|ces)|[lv][uo](?:z|ces)|im[aá]gen(?:es)?|.*(?:as?|[cs]i(?:ón|ones)"
        r"|[dt](?:ad|ud)(?:es)?|umbres?)": "feminine",
        r".*(?:os?|ajes?|(?:[oa]r|[aeo]l|[oóeé]n)(?:es)?)": "masculine",
    }
    adjectives = "grandes?|mejor(?:es)?|jóvenes|gran|mil"
    function_words = (
        "el la los las un una unos unas lo de del a al y e o u ni en con por para sin sobre entre "
        "hasta desde hacia tras contra que como cuando si no se me te le les nos es son era fue ha "
        "han hay está mi mis su sus tus más menos pero pues este esta estos estas él ella ellos "
        "ellas "
        "yo todos todas muchos muchas después antes entonces"
    )
    feminine_words = "la las"
    feminine_partitive = "de (?:las|ellas|estas|esas)"
    label_words = (
        "capítulo cap tomo libro parte acto escena volumen vol página pág número núm artículo art "
        "título año habitación sala línea nivel canto"
    )
    between_words = "entre"
    date_words = "el del al día"
    king_words = (
        "carlos felipe fernando alfonso juan pedro enrique luis pablo pío león benedicto jaime "
        "sancho francisco napoleón jorge eduardo ricardo guillermo federico alejandro ramsés"
    )
    queen_words = "isabel juana catalina maría cleopatra"

    abbreviations = table("""
        Sr = señor; Sra = señora; Srta = señorita; Sres = señores; Sras = señoras; Dr = doctor;
        Dra = doctora; Dña = doña; D.ª = doña; Dª = doña; sr. = señor; sra. = señora; dr. = doctor;
        dra. = doctora; Prof. = profesor; Profa. = profesora; Lic. = licenciado; Ing. = ingeniero;
        Gral. = general; Excmo. = excelentísimo; p. ej. = por ejemplo; aprox. = aproximadamente;
        av. = avenida; avda. = avenida; vs. = versus; tel. = teléfono; núm. = número; n.º = número;
        nº = número; pág. = página; págs. = páginas; dpto. = departamento; esq. = esquina;
        pza. = plaza; ctra. = carretera; apdo. = apartado; admón. = administración;
        Mons. = monseñor;
    """)
    closing_abbreviations = table("""
        etc = etcétera; ud = usted; uds = ustedes; vd. = usted; vds. = ustedes;
        a. C. = antes de Cristo; d. C. = después de Cristo; Cía. = compañía;
        a. de C. = antes de Cristo; d. de C. = después de Cristo; EE. UU. = Estados Unidos;
        EEUU = Estados Unidos; izq. = izquierda; dcha. = derecha;
    """)
    before_names = table("D. = don; Da. = doña; Sta. = santa; Sto. = santo; Fr. = fray; c/ = calle")
    before_numbers = table("""
        p. = página; pp. = páginas; cap. = capítulo; art. = artículo; vol. = volumen;
        fig. = figura; s. = siglo; ss. = siglos; No. = número;
    """)

    def cardinal(self, number: int, gender: Gender | None = None) -> str:
        said = super().cardinal(number, gender)
        # CLDR leaves the hundreds of "doscientas mil" masculine.
        return regex.sub(r"ientos(?!.*llon)", "ientas", said) if gender == "feminine" else said

    def count(self, number: int, counted: str, gender: Gender, token: RuleMatch) -> str:
        takes_un = number == 1 and is_among(counted, _STRESSED_A)
        return self.cardinal(number, "masculine" if takes_un else gender)

    def ordinal(self, number: int, gender: Gender = "masculine", before_noun: bool = False) -> str:
        is_short = before_noun and gender == "masculine"  # primer, tercer
        said = cldr.spell(number, "es", f"ordinal-{gender}{'-adjective' * is_short}")
        return said.replace("octingésim", "octingentésim")  # a slip in CLDR

    def other_spellings(self, word: str) -> list[str]:
        return {"á": ["a"], "é": ["e"], "ó": ["o"], "ú": ["u"]}.get(word, [])  # as in older books

    def time(self, hour: int, minute: int, has_mark: bool) -> str:
        hours = self.cardinal(hour, "feminine")
        if not minute:
            return self.join(hours, self.units["h"][hour != 1] * has_mark)
        return f"{hours} y {self.cardinal(minute)}"

    def fraction(self, above: int, below: int) -> str:
        if below <= 10 or regex.fullmatch("10+", str(below)):
            part = {2: "medio", 3: "tercio"}.get(below) or self.ordinal(below).removeprefix("un ")
        else:
            whole = self.cardinal(below, "masculine").replace(" y ", "i").replace(" ", "")
            part = whole.translate(str.maketrans("éóú", "eou")).removesuffix("a") + "avo"
        return f"{self.cardinal(above, 'masculine')} {part}{'s' * (above != 1)}"

    def half(self, gender: Gender) -> str:
        return "media" if gender == "feminine" else "medio"

    def mixed(self, whole: str, fraction: str) -> str:
        return super().mixed(whole, fraction.replace("un medio", "medio"))


LANGUAGE = WrittenOut("es", Spanish)
