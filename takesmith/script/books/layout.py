"""Undoing what a printed page does to a text, whatever the format: its breaks and its initials."""

import re
from collections.abc import Sequence

import regex

from takesmith.engine.text.english import dictionary
from takesmith.script.books import headings
from takesmith.script.books.blocks import Block
from takesmith.script.books.hyphens import rejoined
from takesmith.script.likely_language import is_common, likely_language
from takesmith.script.omissions import Omissions

PAGE_NUMBERS = "page and line numbers"
PAGE_TURN = "\ue002"  # stands in a text where a page's number was
VERSE_BREAK = " \n"  # stands in a block's text between two lines of verse
VERSE_PAUSE = "[pause 0.3s] "
MAX_VERSE_CHARS = 55  # where only the look of the rows says that they are verse
MAX_TITLE_CHARS = 60  # a longer paragraph with no full stop is unfinished

_PAGE_MARK = re.compile(r"(?i)\[(?:pg|page|p\.) ?[\divxlc]+\]")
_BROKEN_WORD = re.compile(
    rf"(?<![^\W\d_])([^\W\d_]++)[-‐\xad](?:\n|\s*+{PAGE_TURN})[\s{PAGE_TURN}]*+([^\W\d_]++)"
)
_LAST_HALF = regex.compile(r"(?r)(\p{L}+)[-‐]\Z")
_LETTERS = regex.compile(r"\p{L}+")
_INITIAL = regex.compile(r"""[“"‘'«„¿¡—]? ?\p{Lu}['’]?""")
_CAPITAL_FIRST = regex.compile(r"[^\p{L}\d]*+\p{Lu}")
_OPENING_CAPITALS = regex.compile(r"\P{L}*+\p{Lu}++(?:(?:['’]|[.,]? |-)\p{Lu}++){0,8}(?!\p{L})")
_CAPITALS = regex.compile(r"\p{Lu}+(?:['’]\p{Lu}+)?")
_LAST_WORD = regex.compile(r"(?r)\b(?:(?P<title>Mrs?|Dr|St|Mme|Mlle)\.?|(?P<word>\w+)[,;]?)\Z")
_SENTENCE_END = regex.compile(r"\p{Ll}[.!?]")
_LEADING_TAGS = ("CC", "DT", "IN", "PRP$", "TO")  # of words that seldom end a sentence


def with_page_turns(text: str, omissions: Omissions) -> str:
    """For pages whose numbers were typed, as in `[Pg 6]`."""
    text, count = _PAGE_MARK.subn(PAGE_TURN, text)
    for _ in range(count):
        omissions.add(PAGE_NUMBERS)
    return text


def unbroken(text: str) -> str:
    """Words that were split at a page or at the end of a row are whole again."""
    if PAGE_TURN in text or "-\n" in text or "\xad\n" in text:
        language = likely_language(text)
        text = _BROKEN_WORD.sub(lambda broken: rejoined(broken[1], broken[2], language), text)
    return text.replace(PAGE_TURN, "")


def looks_like_verse(rows: Sequence[str], max_chars: float = MAX_VERSE_CHARS) -> bool:
    """Rows that are short and all start with a capital were not wrapped by a machine."""
    return (
        len(rows) > 1
        and all(len(row) <= max_chars for row in rows[:-1])
        and all(map(_CAPITAL_FIRST.match, rows))
    )


def stanza(rows: Sequence[str]) -> str:
    """Rows of a letter or two are no verse, and would have more pause than speech."""
    rows = [row for row in rows if row]
    return (VERSE_BREAK if sum(map(len, rows)) >= 4 * len(rows) else " ").join(rows)


def without_opening_capitals(text: str) -> str:
    """The capitals that follow a drop cap are ornament, and would be taken for stress."""
    opening = _OPENING_CAPITALS.match(text)
    if not opening or text.isupper():
        return text
    start = next(_CAPITALS.finditer(text)).start()
    usual = _CAPITALS.sub(lambda word: _usual_case(word[0], word.start() == start), opening[0])
    return usual + text[opening.end() :]


def _usual_case(word: str, is_first: bool) -> str:
    """Initials, such as FBI, and numerals stay as they are."""
    plain = word.replace("’", "'")
    is_word = dictionary.is_known(plain) or len(word) > 4 or word in ("MR", "MRS", "DR", "ST")
    if not is_word or headings.is_numeral(word):
        return word
    is_small = dictionary.tag(plain) and not (is_first or plain.startswith("I'"))
    return word.lower() if is_small else word.capitalize()


def mended(blocks: list[Block]) -> list[Block]:
    """Join each drop cap to its word, and the two halves of a paragraph that a page cut."""
    groups: list[tuple[Block, list[str]]] = []
    for block in blocks:
        if groups and _may_join(groups[-1][0], block) and _join(*groups[-1], block):
            groups[-1][0].kind = "paragraph"
            groups[-1][0].mark = groups[-1][0].mark or block.mark
        else:
            groups.append((block, [block.text]))
    for block, texts in groups:
        block.text = "".join(texts)
        block.kind = "paragraph" if block.kind == "initial" else block.kind
    return [block for block, _ in groups]


def _may_join(first: Block, second: Block) -> bool:
    is_text = first.kind in ("paragraph", "initial") and second.kind == "paragraph"
    return is_text and first.omitted == second.omitted and not (first.mark and second.mark)


def _join(first: Block, texts: list[str], second: Block) -> bool:
    """Add the second block to the first one's texts if it goes on from them. Says if it did."""
    last, text = texts[-1], second.text
    if second.starts_page and not second.mark and _is_cut(last, text):
        texts.append(f" {text}")
        return True
    if not (word := _LETTERS.match(text)):
        return False
    if _INITIAL.fullmatch(last):
        is_marked = first.kind == "initial"
        start = (is_marked or " " in text) and _with_initial(last, word[0], is_marked)
        if start:
            texts[-1] = without_opening_capitals(start + text[word.end() :])
        return bool(start)
    if not text[0].islower():
        return False
    if half := _LAST_HALF.search(last):
        whole = rejoined(half[1], word[0], likely_language(f"{last[-500:]} {text}"))
        texts[-1:] = last[: half.start()], whole + text[word.end() :]
    elif second.starts_page and (last[-1].isalnum() or last[-1] in ",;"):
        texts.append(f" {text}")
    else:
        return False
    return True


def _is_cut(last: str, following: str) -> bool:
    """Whether a sentence goes on over the page, though a name or a figure may come next.

    A title or a dedication also ends a page without a full stop, so there must be more of a sign.
    """
    end = _LAST_WORD.search(last)
    if not end or last.isupper() or VERSE_BREAK in last or not _SENTENCE_END.search(following):
        return False
    word = end["word"] or ""
    leads_on = word.islower() and (
        dictionary.tag(word) in _LEADING_TAGS or is_common(word, likely_language(last))
    )
    is_prose = (
        len(last) > MAX_TITLE_CHARS and sum(map(str.islower, last.split())) > last.count(" ") / 2
    )
    is_unfinished = bool(end["title"] or leads_on or is_prose)
    return is_unfinished and not (headings.numbered(last) or headings.numbered(following))


def _with_initial(initial: str, rest: str, is_marked: bool) -> str | None:
    """The first word or two. None if the letter is no drop cap, but such as a section's number."""
    letter = initial.rstrip("'’")[-1]
    whole, alone = dictionary.frequency(letter + rest), dictionary.frequency(rest)
    if not (is_marked or rest.islower() or (rest.isupper() and whole > alone)):
        return None
    if is_marked and rest[0] == letter and alone > whole:  # the text has the picture's letter too
        return initial[:-1] + rest
    is_stranger = len(rest) > 2 and not whole and dictionary.is_word(rest) and letter not in "AIO"
    if (len(rest) > 1 and rest.istitle()) or (is_stranger and not is_marked):
        return None
    if rest.isupper() and len(rest) == 1 and whole:
        return initial + rest.lower()  # "IT" would be taken for initials
    is_own_word = letter in "AIO" and dictionary.is_word(rest) and alone > whole
    return initial + " " * is_own_word + rest
