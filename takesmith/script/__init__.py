"""Reading scripts, casts and lexicons."""

from takesmith.script.cast import Role, read_cast
from takesmith.script.lexicon import read_lexicon
from takesmith.script.script import Script, prepare, read_script

__all__ = ["Role", "Script", "prepare", "read_cast", "read_lexicon", "read_script"]
