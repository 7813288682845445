"""A paragraph without its markup, so that no cut falls inside a tag or leaves one by itself."""

from bisect import bisect_right

import regex

from takesmith.engine.text.markup import find_markup

_UNSAID = ("pause", "direction", "cue")  # these go with the words after them
_ONE_WORD = ("placeholder", "guess", "unread")
_SPACE = regex.compile(r"\s*+")
_MARKS = regex.compile(r"[^\w\s.]")


class BareText:
    def __init__(self, written: str) -> None:
        self.written = written
        # From each of these places on, the written text is so many characters ahead.
        self._places, self._ahead = [0], [0]
        pieces, length, done = [], 0, 0
        for meaning, match in find_markup(written, "en"):
            if meaning not in (*_UNSAID, *_ONE_WORD, "pronounced", "footnote"):
                continue
            word = _MARKS.sub("", match["inner"]) if meaning == "pronounced" else ""
            pieces.append(written[done : match.start()] + word + "x" * (meaning in _ONE_WORD))
            length, done = length + len(pieces[-1]), match.end()
            if meaning in _UNSAID and (space := _SPACE.match(written, done)):
                done = done if pieces[-1][-1:].isalnum() else space.end()
            self._places.append(max(self._places[-1], length + (meaning in _UNSAID)))
            self._ahead.append(done - length)
        self.text = "".join([*pieces, written[done:]]).rstrip()

    def place(self, cut: int) -> int:
        """Where a cut in the bare text falls in the written one."""
        if cut >= len(self.text):
            return len(self.written)
        return cut + self._ahead[bisect_right(self._places, cut) - 1]

    def position(self, place: int) -> int:
        """The last cut in the bare text that falls at or before this place in the written one."""
        return max(0, bisect_right(range(len(self.text) + 1), place, key=self.place) - 1)
