"""Working out which names in a book are people, and which of them are the same person."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise, permutations
from typing import NamedTuple

import regex

from takesmith.engine.text.english import dictionary
from takesmith.script.casting.names import Name, NameFinder, key, parse
from takesmith.script.casting.tags import FIRST_PERSON, sentences, subject
from takesmith.script.casting.words import (
    ANYONE,
    FEMALE,
    FIRST_NAMES,
    MALE,
    OTHER_PRONOUNS,
    PRONOUNS,
    TITLES,
    VAGUE_NAMES,
)

DOMINANT = 3  # a short name goes to the person who is named this many times as often as any other
APART = 0.06  # two names are two people if they meet in this share of the rarer one's uses
NEAR = 60  # characters from a name to its pronoun
FEW = 2  # so many uses of a name show nothing
SCENE = 12  # paragraphs, within which two speakers are taken to be in one conversation
HEARD_SHARE = 0.6  # of the answers to a name, which make it another name of whoever gives them
MAX_NAMESAKES = 100  # a word that more names have than this tells nobody apart

_SEXES = PRONOUNS | OTHER_PRONOUNS
_PRONOUN = regex.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er(?= \w{4})|himself|herself)\b")
_PLACE = (" in ", " at ", " into ", " near ")
_MARRIED = ("Mrs", "Mme", "Lady")
# One person does not go by two of these.
_EXCLUSIVE = {"Miss", "Mrs", "Mr", "Sir", "Lord", "Captain", "Colonel", "General", "Admiral"}


@dataclass(eq=False)
class Character:
    name: str
    names: Counter[str] = field(default_factory=Counter)  # how often each is written
    votes: Counter[str | None] = field(default_factory=Counter)  # for each sex
    met: Counter[str] = field(default_factory=Counter)  # the names in its sentences, or answering
    is_cast: bool = False

    @property
    def sex(self) -> str | None:
        male, female = self.votes[MALE], self.votes[FEMALE]
        return MALE if male > 1.7 * female else FEMALE if female > 1.7 * male else None

    def may_be(self, sex: str | None) -> bool:
        return None in (sex, self.sex) or sex == self.sex


class _Mention(NamedTuple):
    """The names in a sentence of narration."""

    names: list[str]
    acts: bool  # whether the first is its subject
    sex: str | None  # of that subject


class Characters:
    """The people of a book, by each of their names."""

    def __init__(
        self,
        narration: Sequence[Sequence[str]],
        speech: Sequence[str],
        tagged: Sequence[str],
        cast: Mapping[str, Sequence[str]],
        stated: Iterable[str],
    ) -> None:
        """`narration` has each paragraph's passages, and `tagged` whom its speech tag names.

        `cast` has speakers' other names, and `stated` the names in the writer's speaker tags.
        """
        text = "\n".join(chain(*narration, speech))
        self._by_key: dict[str, Character] = {}
        for name, others in ({FIRST_PERSON: ()} | dict(cast)).items():
            character = Character(name, Counter(dict.fromkeys((name, *others), 0)))
            character.is_cast = name in cast
            character.votes[_sex_of_name(name)] = 1
            self._by_key |= dict.fromkeys(map(key, character.names), character)
        for name in stated:
            self._by_key.setdefault(key(name), Character(name, Counter({name: 1})))
        self.finder = NameFinder(text, self._by_key)
        tagged = [self.finder.trim(who) or who for who in tagged]
        self._tags = Counter(tagged)
        named = list(self._mentions(narration))
        self._add_people(text, tagged, _votes(named))
        self._count_meetings([*(each.names for each in named), *pairwise(tagged)])
        self._merge()
        self._merge_by_turns(tagged)
        self._merge_halves(tagged)

    def __getitem__(self, who: str) -> Character | None:
        return self._by_key.get(key(who)) or self._by_key.get(key(self.finder.trim(who)))

    def _mentions(self, narration: Iterable[Sequence[str]]) -> Iterator[_Mention]:
        """After a subject that is its sentence's only name, the next pronoun gives its sex."""
        for passages in narration:
            told = [sentence for passage in passages if passage for sentence in sentences(passage)]
            for sentence, following in pairwise([*told, ""]):
                found, pronoun = list(self.finder.find(sentence)), None
                acts = bool(found) and subject(sentence).endswith(found[0][0])
                if acts and len(found) == 1:
                    pronoun = _PRONOUN.search(sentence, found[0][1], found[0][1] + NEAR)
                    pronoun = pronoun or _PRONOUN.match(following)
                sex = _SEXES[pronoun[0].lower()] if pronoun else None
                yield _Mention([name for name, _ in found], acts, sex)

    def _add_people(self, text: str, tagged: Sequence[str], votes: Mapping[str, Counter]) -> None:
        """A name is a person's if it speaks, has a title, or is seldom that of a place."""
        counts, as_place = Counter[str](), Counter[str]()
        for name, end in self.finder.find(text):
            counts[name] += 1
            as_place[name] += text.endswith(_PLACE, 0, end - len(name))
        speaking = Counter(filter(self.finder.trim, tagged)) + self._trades(tagged)
        acting = {name for name in counts if votes[name] or speaking[name]}
        phrases = _phrases(counts, acting)
        for name, count in (counts | speaking).items():
            title = parse(name).title
            is_person = title or (as_place[name] < count / 8 and (votes[name] or " " in name))
            is_person = is_person and name not in phrases
            is_wanted = (is_person or speaking[name]) and name not in VAGUE_NAMES
            if is_wanted or key(name) in self._by_key:
                character = self._by_key.setdefault(key(name), Character(name))
                character.names[name] += count
                character.votes += votes[name]
                character.votes[_sex_of_name(name)] += 2 * count

    def _trades(self, tagged: Sequence[str]) -> Counter[str]:
        """Such as "the landlord", unless he takes the turns of someone who has a name."""
        uses, as_another = Counter[str](), Counter[str]()
        for index, who in enumerate(tagged):
            if who.startswith("the ") and who.split()[-1] not in ANYONE:
                uses[who] += 1
                near = (
                    n for n in (index - 4, index - 2, index + 2, index + 4) if 0 <= n < len(tagged)
                )
                as_another[who] += any(self.finder.trim(tagged[n]) for n in near)
        return Counter({who: n for who, n in uses.items() if n > 1 and as_another[who] < n / 3})

    def _count_meetings(self, groups: Iterable[Sequence[str]]) -> None:
        for names in groups:
            for one, other in permutations(names[:10], 2):
                if character := self._by_key.get(key(one)):
                    character.met[other] += 1

    def _merge(self) -> None:
        """Join each name to the person whose fuller name it fits."""
        names = [name for c in dict.fromkeys(self._by_key.values()) for name in c.names]
        sharing = defaultdict(list)
        for name in names:
            for word in (*parse(name).words, parse(name).title):
                sharing[word].append(name)
        firsts = {words[0] for name in names if len(words := parse(name).words) > 1}
        names.sort(key=lambda name: -self._by_key[key(name)].names[name])
        for name in sorted(names, key=lambda name: _vagueness(parse(name), firsts)):
            short = parse(name)
            similar = sharing[(*short.words, short.title)[0]]
            if len(similar) <= MAX_NAMESAKES and (own := self[name]):
                self._place(own, short, similar)

    def _place(self, own: Character, short: Name, similar: Sequence[str]) -> None:
        if not short.title and Name("Mr", short.words) in map(parse, similar):
            own.votes[MALE] += own.names.total()  # Gray is Mr. Gray, and not his wife
        uses = Counter[Character]()  # of each person's names that fit
        for name in _fuller_names(short, similar):
            if (other := self[name]) and other is not own and _may_be_one(own, other, short):
                uses[other] += other.names[name] + other.is_cast
        # A bare surname is mostly a man's.
        sex = own.sex or (None if short.title else MALE)
        uses = Counter({c: n for c, n in uses.items() if c.sex == sex}) or uses
        if not uses:
            return
        (best, count), *rivals = uses.most_common(2)
        if all(count >= DOMINANT * rival for _, rival in rivals):
            self._join(own, best)
        elif own.names.total() < best.names.total() and short.title in ("", "Miss", "Mr"):
            for name in () if own.is_cast else own.names:  # it could mean several people
                self._by_key.pop(key(name), None)

    def _merge_by_turns(self, tagged: Sequence[str]) -> None:
        """Two names that take each other's turns, and never answer each other, are one person."""
        speakers = [self[who] for who in tagged]
        answering = Counter(map(frozenset, pairwise(speakers)))
        for (one, other), count in _pairs(speakers, [2]).most_common():
            is_clear = count > 2 * FEW + 5 * answering[frozenset((one, other))]
            is_free = self[one.name] is one and self[other.name] is other
            has_sex = one.sex and FIRST_PERSON not in (one.name, other.name)
            if is_clear and is_free and has_sex and _may_be_one(one, other, Name("", ())):
                self._join(one, other)

    def _merge_halves(self, tagged: Sequence[str]) -> None:
        """Ann and Miss Gray are Ann Gray if they speak in one scene, but never to each other.

        That outweighs their meeting in the narration, which may use both names in one sentence.
        """
        speakers = [self[who] for who in tagged]
        answering = Counter(map(frozenset, pairwise(speakers)))
        having = defaultdict(set)  # by word, the names that have it
        for name in {name for character in self._by_key.values() for name in character.names}:
            for word in _words(name):
                having[word].add(name)

        def are_halves(*pair: Character) -> bool:
            """Mrs. Gray is likelier Ann Gray's mother."""
            first, second = (_words(each.name) for each in pair)
            is_married = any(parse(each.name).title in _MARRIED for each in pair)
            if is_married or not (first and second) or first == second:
                return False
            return bool(set.intersection(*(having[word] for word in first | second)))

        for (one, other), count in _pairs(speakers, range(1, SCENE)).most_common():
            is_clear = count > FEW + SCENE * answering[frozenset((one, other))]
            is_free = self[one.name] is one and self[other.name] is other
            is_alike = is_clear and is_free and one.sex == other.sex
            if is_alike and are_halves(one, other) and _names_agree(one, other):
                self._join(one, other)

    def learn_addresses(self, hearers: Mapping[Character, Counter[Character]]) -> None:
        """A name that is only ever called out, such as a pet name, is of whoever answers to it."""
        for called, answers in hearers.items():
            for hearer, count in answers.most_common(1):
                is_clear = count > FEW and count >= HEARD_SHARE * answers.total()
                is_silent = sum(self._tags[name] for name in called.names) < count / DOMINANT
                is_free = self[called.name] is called and self[hearer.name] is hearer
                if is_clear and is_silent and is_free and _may_be_one(called, hearer, Name("", ())):
                    self._join(called, hearer)

    def _join(self, one: Character, other: Character) -> None:
        kept, gone = (one, other) if one.is_cast else (other, one)
        if gone.is_cast or kept is gone:
            return
        kept.names.update(gone.names)
        kept.votes += gone.votes
        kept.met += gone.met
        self._by_key |= dict.fromkeys(map(key, gone.names), kept)
        if not kept.is_cast and kept.name != FIRST_PERSON:
            kept.name = kept.names.most_common(1)[0][0]


def _phrases(counts: Counter[str], acting: set[str]) -> set[str]:
    """Such as "Holmes Returns" in a heading: a person's name, and then an ordinary word."""
    people = (parse(name) for name in counts if name in acting or parse(name).title)
    surnames = {words[0] for _, words in people if len(words) == 1}

    def is_phrase(name: str) -> bool:
        words = name.split()
        return any(
            (start := " ".join(words[:at])) in acting
            and counts[start] > counts[name]
            and word not in surnames
            and dictionary.tag_as_written(word.lower()) not in ("", "NNP")
            for at, word in enumerate(words)
            if word.istitle()
        )

    return set(filter(is_phrase, counts.keys() - acting))


def _pairs(
    speakers: Sequence[Character | None], distances: Iterable[int]
) -> Counter[tuple[Character, Character]]:
    """How often each two people speak so many paragraphs apart."""
    return Counter(
        (one, other) if one.name < other.name else (other, one)
        for distance in distances
        for one, other in zip(speakers, speakers[distance:], strict=False)
        if one and other and one is not other
    )


def _words(name: str) -> set[str]:
    return {part for word in parse(name).words for part in word.split("-")}


def _sex_of_name(name: str) -> str | None:
    title, words = parse(name)
    return TITLES.get(title) or FIRST_NAMES.get(words[0] if words else "")


def _votes(mentions: Iterable[_Mention]) -> dict[str, Counter[str | None]]:
    """By the name of each subject. A vote for None shows only that it acts."""
    votes: dict[str, Counter[str | None]] = defaultdict(Counter)
    for names, acts, sex in mentions:
        if acts:
            votes[names[0]][sex] += 1
    return votes


def _vagueness(name: Name, first_names: set[str]) -> int:
    """Full names are joined first. First names come next, and tell the sex for the rest."""
    if len(name.words) != 1:
        return 0 if name.words else 4
    if name.title:
        return 2
    return 1 if name.words[0] in first_names else 3


def _fuller_names(short: Name, similar: Sequence[str]) -> list[str]:
    fuller = [name for name in similar if _fits(short, parse(name))]
    if short.title in _MARRIED and Name("Miss", short.words) in map(parse, similar):
        # The others who have her surname are likelier her daughters.
        return [name for name in fuller if parse(name).title == short.title]
    return fuller


def _fits(short: Name, full: Name) -> bool:
    """Whether the first may be a shorter way to name the second."""
    if not short.words:
        return bool(short.title and short.title == full.title and full.words)
    if short.words == full.words:
        return short.title in ("", full.title)
    if full.title == "Mrs" and short.title != "Mrs":
        return False  # Mrs. Tom Gray has her husband's name
    if len(full.words) == 1 and len(short.words) == 1:
        return False
    is_at_an_end = short.words[0] == full.words[0] or short.words[-1] == full.words[-1]
    return set(short.words) <= set(full.words) and is_at_an_end


def _may_be_one(own: Character, other: Character, short: Name) -> bool:
    meetings = sum(own.met[name] for name in other.names)
    rarer = min(own.names.total(), other.names.total())
    share = APART / 3 if short.title == "Mr" else APART  # a father and his son share that title
    if Name("Mr", short.words) in map(parse, other.names):
        share = 2 * APART  # a narrator may say Gray and Mr. Gray in one breath
    if meetings > share * rarer + (not short.title) or not other.may_be(own.sex):
        return False
    if TITLES.get(short.title) == FEMALE and not other.sex:
        return False
    return _names_agree(own, other)


def _names_agree(own: Character, other: Character) -> bool:
    """They differ in neither title nor first name."""
    names = [[parse(name) for name in character.names] for character in (own, other)]
    titles = [{name.title for name in each} & _EXCLUSIVE for each in names]
    firsts = [{name.words[0] for name in each if len(name.words) > 1} for each in names]
    return not any(all(pair) and not pair[0] & pair[1] for pair in (titles, firsts))
