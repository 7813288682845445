"""Messages in the API's terms.

A message is written once, and names an option by its flag. Here the flag becomes the name of the
request's field, between backticks, which the page shows as that field's label.
"""

import re
from typing import Annotated

from pydantic import AfterValidator

from takesmith.engine.settings import Settings
from takesmith.export.options import ExportOptions
from takesmith.script.options import ReadingOptions

_FIELDS = [*ReadingOptions.model_fields, *Settings.model_fields, *ExportOptions.model_fields]
_REPEATED = {"var": "variables", "column": "columns", "chapter": "chapters", "option": "options"}
TERMS = {
    **{f"--{name.replace('_', '-')}": f"`{name}`" for name in _FIELDS},
    **{f"--{flag}": f"`{name}`" for flag, name in _REPEATED.items()},
    "--dry-run": "the preview",
    "--out": "the delivery",
    "`takesmith voices`": "the list of voices",
}
# A whole command comes first, since the flags in it are no fields.
_MENTION = re.compile(r"(`takesmith \w+)[^`]*`|(?<![^\s(])--[a-z]+(?:-[a-z]+)*")


def in_api_terms(message: str) -> str:
    return _MENTION.sub(lambda m: TERMS.get(f"{m[1]}`" if m[1] else m[0], m[0]), message)


Message = Annotated[str, AfterValidator(in_api_terms)]
