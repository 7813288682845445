"""French."""

from unicodedata import normalize

import regex

from takesmith.engine.languages.written_out import WrittenOut
from takesmith.engine.text.abbreviations import table
from takesmith.engine.text.figures.wording import Gender, Wording
from takesmith.engine.text.rules import Rule, RuleMatch, Said

_AFTER_POUNDS = "tournois|parisis|par|de (?:rente|beurre|pain|viande|sucre|farine|poudre)"


class French(Wording):
    signs = table("""
        , = virgule; . = point; - = moins; + = plus; / = par; – = à; & = et; : = à; × = fois;
        ÷ = divisé par; § = paragraphe; @ = arobase; ± = plus ou moins; = = égale;
    """)
    of = "de"
    elides = True
    with_cents = "et"
    cents = {"": "centime/centimes", "USD": "cent/cents", "CAD": "cent/cents", "GBP": "penny/pence"}
    own_currencies = {"F": "FRF", "FF": "FRF"}
    own_units = table("""
        km/h = kilomètre-heure/kilomètres-heure; mn = minute/minutes;
        livre sterling = livre sterling/livres sterling;
        livres sterling = livre sterling/livres sterling;
    """)
    scales = table("""
        k = mille; M = million/millions; Md = milliard/milliards; Mds = milliard/milliards;
    """)
    ordinal_endings = {
        **dict.fromkeys(
            "er ers e es è ème èmes eme ième ièmes ᵉ ᵉˢ ᵉʳ ᵉʳˢ ᵉᵐᵉ".split(), "masculine"
        ),
        **dict.fromkeys("re res ère ères ere ʳᵉ ʳᵉˢ".split(), "feminine"),
    }
    hour_marks = "h|heures?"
    time_words = ""
    spoken_times = ("{h} heures {m}", "{h} heure {m}", "{h} heures et {m}")
    clock_quarters = {15: "et quart", 30: "et demie"}

    genders = {
        r"(?:homme|arbre|verre|membre|nombre|siècle|litre|titre|chapitre|groupe|monde|kilo|musée"
        r"|côté|été|comité|député|invité|lycée|degré|centime|dimanche|exemple|article|véhicule"
        r"|frère|père|mètre|tome|acte|signe|peuple|million|avion|camion|lion|disque|texte"
        r"|poste)s?": "masculine",
        r"(?:fois|nuit|main|maison|voix|mer|fleur|sœur|couleur|dent|clé|clef|part|mort|loi|eau|fin"
        r"|page|image|plage|cage|femme|heure|seconde|chambre|lettre|porte|table|place|pomme|pièce"
        r"|tasse|chose|carte|ligne|classe|guerre|marche|boîte|chanson|leçon|saison|raison)s?"
        r"|.*(?:[tsx]ion|té|tié|ée|[ae]nce|ette|elle|ille|ure|ie|ise|ade|ute|ude|ère|esse|ine|nne"
        r"|ive|euse|rice)s?": "feminine",
        r".*(?:age|isme|ège|ème|ètre|litre|gramme|aire|are)s?|.*[^es]s?": "masculine",
    }
    likely_gender = "feminine"
    plural = r".*[sx]"
    adjectives = "(?:autre|jeune|même|pauvre|simple)s?"
    function_words = (
        "le la les un une des de du au aux à et ou mais donc en dans sur sous par pour avec sans "
        "vers chez entre contre après avant depuis puis plus moins pas ne il elle ils elles on je "
        "tu "
        "nous vous ce cet cette ces mon ma mes son sa ses nos vos leur leurs qui que quand si est "
        "sont était fut se alors très tous toutes plusieurs"
    )
    feminine_words = "la"
    label_words = (
        "chapitre tome livre partie acte scène volume page p numéro n article art titre an année "
        "chambre salle ligne niveau quai"
    )
    between_words = "entre"
    date_words = "le du au"
    king_words = (
        "louis charles henri françois napoléon philippe jean paul pie léon benoît guillaume "
        "richard "
        "georges édouard frédéric alexandre nicolas pierre ramsès albert léopold"
    )
    queen_words = "élisabeth elisabeth elizabeth catherine marie isabelle cléopâtre"
    last_regnal_ordinal = 1

    abbreviations = table("""
        Mme = madame; Mmes = mesdames; Mlle = mademoiselle; MM. = messieurs;
        Mlles = mesdemoiselles; Dr = docteur; Dre = docteure; Mgr = monseigneur; Mr = monsieur;
        Mᵐᵉ = madame; Mᵐᵉˢ = mesdames; Mˡˡᵉ = mademoiselle; Mˡˡᵉˢ = mesdemoiselles; Dʳ = docteur;
        Dʳˢ = docteurs; Dʳᵉ = docteure; Dʳᵉˢ = docteures; Prof. = professeur;
        c.-à-d. = c'est-à-dire; p. ex. = par exemple; env. = environ; cf. = confer; av. = avenue;
        bd = boulevard; boul. = boulevard; nº = numéro; tél. = téléphone; vs = versus;
        svp = s'il vous plaît; càd = c'est-à-dire;
    """)
    closing_abbreviations = table("""
        etc = et cetera; av. J.-C. = avant Jésus-Christ; apr. J.-C. = après Jésus-Christ;
        ap. J.-C. = après Jésus-Christ; J.-C. = Jésus-Christ; Cie = compagnie;
        s. v. p. = s'il vous plaît;
    """)
    before_names = table("M. = monsieur; Me = maître; Pr = professeur; St = saint; Ste = sainte")
    before_numbers = table("""
        p. = page; pp. = pages; chap. = chapitre; art. = article; t. = tome; vol. = volume;
        fig. = figure; no = numéro; niv. = niveau;
    """)

    def own_rules(self) -> list[Rule]:
        return [
            Rule(r"M\.(?= (?:l[ea]|d[eu]|et) | [ld]')", lambda _: Said("monsieur", "plain")),
            Rule(r"(?<=\b1)m(?=\d\d\b)", lambda _: "mètre"),  # a height, as in 1m80
            Rule(r"St(?P<e>e?)(?=-\p{Lu})", lambda token: Said("Saint" + token["e"], "plain")),
            Rule(
                r"2(?:n?d|ᵈ)(?P<rest>[eᵉ]?[sˢ]?)(?![\w'])",
                lambda token: "second" + normalize("NFKC", token["rest"]),
            ),
        ]

    def cardinal(self, number: int, gender: Gender | None = None) -> str:
        return super().cardinal(number, gender).replace("-et-", " et ")

    def count(self, number: int, counted: str, gender: Gender, token: RuleMatch) -> str:
        """A "livre" is feminine as a pound, and masculine as a book."""
        if counted in ("livre", "livres"):
            is_unit = bool(regex.search(r"[\p{L}£]", token.text.rpartition("'")[2]))
            is_pound = is_unit or token.precedes(rf" livres? (?:{_AFTER_POUNDS})\b")
            gender = "feminine" if is_pound else "masculine"
        return self.cardinal(number, gender)

    def ordinal(self, number: int, gender: Gender = "masculine", before_noun: bool = False) -> str:
        said = super().ordinal(number, gender).replace("quatre-vingt-et-", "quatre-vingt-")
        return regex.sub("(?<=cents?|mille)-et-", " ", said).replace("-et-", " et ")

    def time(self, hour: int, minute: int, has_mark: bool) -> str:
        minutes = self.cardinal(minute, "feminine") if minute else ""
        return self.join(self.cardinal(hour, "feminine"), "heure" + "s" * (hour > 1), minutes)

    def fraction(self, above: int, below: int) -> str:
        part = {2: "demi", 3: "tiers", 4: "quart"}.get(below) or self.ordinal(below)
        return f"{self.cardinal(above)} {part}{'s' * (above > 1 and below != 3)}"

    def half(self, gender: Gender) -> str:
        return f"{self.cardinal(1, gender)} demi"

    def mixed(self, whole: str, fraction: str) -> str:
        return super().mixed(whole, fraction.replace("un demi", "demi"))

    def other_spellings(self, word: str) -> list[str]:
        return ["mètre"] if word == "m" else []

    def join(self, *words: str) -> str:
        return regex.sub(r"\bde (?=[aeiouéè]|h[ea][ucb])", "d'", super().join(*words))


LANGUAGE = WrittenOut("fr", French)
