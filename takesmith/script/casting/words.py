"""The words by which narration says who speaks."""

from takesmith.script.source import word_set

_PAST = """
    acknowledged added admitted advised affirmed agreed announced answered apologized apologised
    argued asked assented asserted assured babbled barked bawled began begged bellowed blurted
    breathed called cautioned chuckled coaxed commanded commented complained conceded concluded
    confessed confided continued corrected countered cried croaked declared demanded drawled echoed
    ejaculated enquired entreated exclaimed explained expostulated faltered gasped giggled groaned
    growled grumbled grunted hazarded hinted hissed howled implored inquired insisted interjected
    interposed interrupted laughed lied moaned mumbled murmured mused muttered objected observed
    offered ordered panted persisted pleaded prompted proposed protested pursued queried questioned
    quoth reflected reiterated rejoined remarked reminded remonstrated repeated replied responded
    resumed retorted returned roared said scoffed screamed screeched shouted shrieked sighed snapped
    snarled sneered snorted sobbed spoke spluttered squeaked squealed stammered stuttered suggested
    teased thought thundered told urged ventured volunteered wailed warned whimpered whined
    whispered wondered yelled
"""
_PRESENT = """
    adds answers asks calls continues cries explains murmurs mutters replies say says screams shouts
    snaps tells whispers yells
"""
# German, Spanish, Portuguese, Italian and Russian.
_OTHER = """
    antwortete entgegnete erwiderte flüsterte fragte meinte murmelte rief sagte schrie
    añadió contestó dijo exclamó gritó murmuró preguntó replicó repuso respondió susurró
    acrescentou disse exclamou gritou murmurou perguntou respondeu sussurrou
    aggiunse chiese domandò esclamò gridò mormorò rispose sussurrò
    воскликнул воскликнула крикнул крикнула ответил ответила прошептал прошептала сказал сказала
    спросил спросила
"""
FRENCH_VERBS = word_set("ajouta chuchota cria demanda dit fit murmura répondit reprit s'écria")
SPEECH_VERBS = word_set(_PAST + _PRESENT + _OTHER) | FRENCH_VERBS
SPEECH_PHRASES = (
    "went on",
    "put in",
    "broke in",
    "broke off",
    "broke out",
    "burst out",
    "cut in",
    "chimed in",
)

MALE, FEMALE = "male", "female"


def _by_sex(male: str, female: str, either: str = "") -> dict[str, str | None]:
    groups = ((male, MALE), (female, FEMALE), (either, None))
    return {word: sex for words, sex in groups for word in words.split()}


PRONOUNS = _by_sex("he er él il ele lui он", "she sie ella elle ela lei она")
OTHER_PRONOUNS = _by_sex("his him himself", "her herself")
TITLES = _by_sex(
    "Mr Mister Sir Lord Master Uncle Father Brother King Prince Duke Count Baron Monsieur M Herr "
    "Don Señor Signor Captain Colonel Major General Admiral Lieutenant Sergeant",
    "Mrs Miss Ms Lady Dame Aunt Mother Sister Queen Princess Duchess Countess Baroness Madame "
    "Madam Mme Mademoiselle Mlle Frau Fräulein Doña Señora Signora",
    "Dr Doctor Professor Inspector Detective Judge Reverend Rev Cousin Comrade Nurse Officer",
)
ADDRESSES = _by_sex(
    "sir papa father dad boy man fellow uncle lord monsieur",
    "madam ma'am mamma mama mother girl aunt miss lady madame mademoiselle",
)
# By themselves, these name nobody in particular.
VAGUE_NAMES = word_set(
    "Father Mother Sir Lord Master Mister Mr Mrs Miss Lady Madam Madame Mme Monsieur Mademoiselle "
    "Mlle Voice"
)
# These can stand for anyone, so "the girl" is no character, as "the landlord" is.
ANYONE = _by_sex(
    "man boy lad gentleman fellow youth father brother husband son uncle nephew lordship master",
    "woman girl lady mother sister wife daughter aunt niece ladyship mistress",
    "other latter former child friend companion cousin voice stranger visitor guest host hostess "
    "one person first second third elder younger speaker newcomer",
)
# A book says little about the sex of its minor characters.
FIRST_NAMES = _by_sex(
    """
    Adam Alan Albert Alexander Alfred Andrew Anthony Arthur Ben Benjamin Bill Bob Brian Carl
    Carlos Charles Christopher Daniel David Dick Donald Edgar Edmund Edward Eric Ernest Francis
    Frank Fred Frederick George Gerald Hans Harold Harry Henry Herbert Hugh Ivan Jack Jacob James
    Jason Jim Joe John Jonathan Joseph Juan Kevin Lawrence Leonard Louis Luke Mark Martin Matthew
    Michael Mike Ned Nicholas Nick Oliver Patrick Paul Pedro Peter Philip Pierre Ralph Richard
    Robert Roger Samuel Simon Stephen Steve Ted Thomas Tim Tom Tony Victor Walter William
    """,
    """
    Agnes Alice Amelia Amy Ana Ann Anna Anne Barbara Beatrice Betty Caroline Catherine Charlotte
    Claire Clara Diana Dorothy Edith Eleanor Eliza Elizabeth Ellen Emily Emma Esther Eva Fanny
    Florence Frances Grace Hannah Harriet Helen Isabel Isabella Jane Janet Jennifer Jenny Jessica
    Joan Judith Julia Karen Kate Katharine Katherine Kitty Laura Lily Linda Lisa Louisa Lucy Lydia
    Maggie Margaret Maria Marie Martha Mary Molly Nancy Nora Olivia Polly Rachel Rebecca Rose Ruth
    Sally Sarah Sophia Sophie Susan Victoria
    """,
)


def sex_of(who: str) -> str | None:
    """That of a pronoun, or of a description such as "the old man"."""
    return PRONOUNS.get(who.lower()) or ANYONE.get(who.rpartition(" ")[2])
