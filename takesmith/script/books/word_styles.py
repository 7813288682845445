"""What a Word paragraph gets from its styles, including its automatic number (ECMA-376, 17.9)."""

import re
from collections import defaultdict
from typing import Any, NamedTuple

from takesmith.engine.text.alphabets import primary_language
from takesmith.script.books.numbering import written
from takesmith.script.budget import BOOK_BYTES, Budget

MAX_INHERITED_STYLES = 10
MAX_LABEL_CHARS = 200
LEVELS = range(9)

_HEADING = re.compile(r"(?i)heading ?([1-9])")


def attribute(element: Any, name: str) -> str | None:
    """An attribute is in its element's namespace, which differs between versions of the format."""
    if element is None:
        return None
    value: str | None = element.get(element.tag[: element.tag.find("}") + 1] + name)
    return value


def value(parent: Any, name: str) -> str | None:
    return None if parent is None else attribute(parent.find(f"{{*}}{name}"), "val")


def is_on(switch: Any) -> bool:
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")


def _properties(element: Any) -> dict[str, str]:
    """Those of a paragraph or a style that bear on how it is read."""
    if element is None:
        return {}
    numbers = element.find("{*}numPr")
    found = {
        "style": value(element, "pStyle"),
        "outline": value(element, "outlineLvl"),
        "drop cap": attribute(element.find("{*}framePr"), "dropCap"),
        "list": value(numbers, "numId"),
        "depth": value(numbers, "ilvl"),
    }
    return {name: given[:MAX_LABEL_CHARS] for name, given in found.items() if given}


def _implied(*names: str | None) -> dict[str, str]:
    """Other programs may leave out a heading's level, or translate its name but not its id."""
    heading = next(filter(None, (_HEADING.fullmatch(name or "") for name in names)), None)
    return {"outline": str(int(heading[1]) - 1)} if heading else {}


class Styles:
    def __init__(self, root: Any) -> None:
        styles = {attribute(style, "styleId"): style for style in root.iterfind("{*}style")}
        self._parents = {key: value(style, "basedOn") for key, style in styles.items()}
        self._names = {key: value(style, "name") for key, style in styles.items()}
        self._own = {
            key: _implied(key, self._names[key]) | _properties(style.find("{*}pPr"))
            for key, style in styles.items()
        }
        defaults = root.find(".//{*}rPrDefault/{*}rPr")
        self.language = primary_language(value(defaults, "lang") or "en")

    def name(self, key: str) -> str:
        """In small letters. Word stores its own styles' names in English, in any language."""
        return (self._names.get(key) or key)[:MAX_LABEL_CHARS].lower()

    def properties(self, paragraph: Any) -> dict[str, str]:
        """Its own, over those of its style and of the styles that that is based on."""
        found = _properties(paragraph.find("{*}pPr"))
        key = found.get("style")
        for _ in range(MAX_INHERITED_STYLES):
            if key and key in self._own:
                found, key = self._own[key] | found, self._parents[key]
        return found


class _Level(NamedTuple):
    start: int
    style: str
    template: str  # such as "Chapter %1"
    paragraph_style: str | None


class _List(NamedTuple):
    definition: str | None  # lists with one definition go on from each other
    levels: dict[int, _Level]
    restarts: dict[int, int]  # the numbers that it starts with instead


class Numbering:
    def __init__(self, root: Any, styles: Styles, budget: Budget) -> None:
        self._language, self._budget = styles.language, budget
        definitions = root.findall("{*}abstractNum")
        levels = {attribute(d, "abstractNumId"): _levels(d.iterfind("{*}lvl")) for d in definitions}
        # A definition may only name a list style, whose levels another one holds.
        holders = {value(d, "styleLink"): attribute(d, "abstractNumId") for d in definitions}
        linked = {
            attribute(d, "abstractNumId"): holders.get(style)
            for d in definitions
            if (style := value(d, "numStyleLink"))
        }
        self._lists: dict[str | None, _List] = {}
        for numbered in root.iterfind("{*}num"):
            key = value(numbered, "abstractNumId")
            key = linked.get(key, key)
            own = _levels(numbered.iterfind("{*}lvlOverride/{*}lvl"))
            restarts = {
                _number(attribute(override, "ilvl")): _number(start)
                for override in numbered.iterfind("{*}lvlOverride")
                if (start := value(override, "startOverride"))
            }
            self._lists[attribute(numbered, "numId")] = _List(
                key, levels.get(key, {}) | own, restarts
            )
        self._by_style = {
            level.paragraph_style: (key, depth)
            for key, found in reversed(self._lists.items())
            for depth, level in found.levels.items()
            if level.paragraph_style
        }
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)

    def next(self, properties: dict[str, str]) -> str:
        """Count a paragraph, and give the number that Word shows before it, if any."""
        key, depth = self._by_style.get(properties.get("style", ""), (None, 0))
        found = self._lists.get(properties.get("list") or key or "")
        depth = _number(properties.get("depth"), depth)
        if not found or depth not in found.levels:
            return ""
        counts, level = self._counts[found.definition], found.levels[depth]
        counts[depth] = found.restarts.pop(depth, counts.get(depth, level.start - 1) + 1)
        for deeper in LEVELS[depth + 1 :]:
            counts.pop(deeper, None)
        if level.style == "bullet":
            return ""
        has_words = any(map(str.isalpha, level.template))

        def fill(field: re.Match[str]) -> str:
            shown = found.levels.get(at := int(field[1]) - 1, level)
            # A Roman numeral with no word before it could be taken for a word or for letters.
            style = "decimal" if shown.style == "upperRoman" and not has_words else shown.style
            number = written(counts.get(at, shown.start), style, self._language)
            return "" if style == "none" else number

        label = re.sub(r"%([1-9])", fill, level.template, count=len(LEVELS)).strip()
        self._budget.spend(BOOK_BYTES, len(label))
        return label


def _levels(elements: Any) -> dict[int, _Level]:
    return {
        depth: _Level(
            _number(value(level, "start")),
            value(level, "numFmt") or "decimal",
            (value(level, "lvlText") or "")[:MAX_LABEL_CHARS],
            value(level, "pStyle"),
        )
        for level in elements
        if (depth := _number(attribute(level, "ilvl"))) in LEVELS
    }


def _number(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.isdecimal() else default
