"""Python runs this at the start of every process that has this folder on its path."""

import os

if os.environ.get("TEST_RENDERER"):
    import tests.stand_ins  # noqa: F401
