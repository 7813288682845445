"""What a reader leaves out of a file on purpose, so that the user can check it."""

from collections import Counter, defaultdict
from textwrap import shorten

QUOTED_CHARS = 60


class Omissions:
    def __init__(self) -> None:
        self._texts: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, kind: str, text: str = "") -> None:
        """`kind` is a plural noun, such as "page numbers". Without a text it is only counted."""
        quoted = shorten(text[: 4 * QUOTED_CHARS], QUOTED_CHARS, placeholder="…")
        self._texts[kind][quoted] += 1

    def messages(self, examples: int = 3) -> list[str]:
        """One for each kind, quoting at most this many different texts."""
        messages = []
        for kind, texts in self._texts.items():
            quoted = [f"“{text}”" for text in texts if text]
            listed = ", ".join(quoted[:examples] + ["…"] * (len(quoted) > examples))
            messages.append(f"Left out {kind} ({texts.total():,}){listed and ': '}{listed}")
        return messages
