"""Finding who speaks in prose.

`quotations` finds the speech, `tags` reads the narration beside it, `characters` works out which
names are one person, and `speakers` decides who says what. `script.dialogue` makes lines of that.
"""
