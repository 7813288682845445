"""Applying a script's corrections to the lines that are submitted."""

from collections.abc import Mapping, Sequence

from takesmith.choices.corrections import Correction, in_force, locate
from takesmith.db.corrections import Origin
from takesmith.db.orders import Request
from takesmith.engine.line import Line
from takesmith.script.casting.parts import DIALOGUE, NARRATOR, recast


class Corrected:
    """A correction wins over the script, even if the script has been changed since."""

    def __init__(
        self, decided: Mapping[str, Correction], lines: Sequence[Line], origin: Origin
    ) -> None:
        found = locate(decided.values(), lines)
        self._by_line = {lines[index].id: in_force(each) for index, each in found.items()}
        located = {correction.key for each in found.values() for correction in each}
        self.lapsed = {key for key, each in decided.items() if each.value and key not in located}
        self.origin = origin.model_copy(update={"uncorrected": {}})
        self.warnings: list[str] = []

    def line(self, line: Line) -> Line:
        if speaker := self._by_line.get(line.id, {}).get("speaker"):
            line = recast(line, speaker.value, self.origin.cast)
        return line

    def request(self, request: Request) -> Request:
        line = request.line
        if not (corrections := self._by_line.get(line.id)):
            return request
        self.origin.uncorrected[line.id] = request
        for field, correction in corrections.items():
            if getattr(line, field) not in (correction.replaces, correction.value, DIALOGUE):
                self.warnings.append(
                    f'The {field} of line {line.id} is "{correction.value}", as it was corrected; '
                    f'the script now says "{getattr(line, field)}"'
                )
        speaker = corrections["speaker"].value or ""
        if speaker.casefold() not in (*self.origin.cast, NARRATOR):
            self.warnings.append(f"Line {line.id} was given to {speaker}, who is not in the cast")
        return Request(self.line(line), self.origin.settings)
