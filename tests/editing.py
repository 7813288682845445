"""The ways in which a user can edit a script."""


def single_edits(texts, new_texts):
    """Every script that is one change, insertion, removal or move away.

    Each is a list of pairs: where the line was before (None if it is new), and its text.
    """
    lines = list(enumerate(texts))
    for position in range(len(lines) + 1):
        for text in new_texts:
            yield [*lines[:position], (None, text), *lines[position:]]
    for position, line in enumerate(lines):
        rest = lines[:position] + lines[position + 1 :]
        if rest:
            yield rest
        for text in new_texts:
            if text != line[1]:
                yield [*rest[:position], (None, text), *rest[position:]]
        for target in range(len(lines)):
            if target != position:
                yield [*rest[:target], line, *rest[target:]]
