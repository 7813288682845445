"""Has the product render with a test double, in this process and in those that it starts.

TEST_RENDERER names the double as "module:function". While it is empty, the real models render.
"""

import os
import pkgutil
import sys
from pathlib import Path

from takesmith.worker import rendering

FAKE_RENDERER = "tests.doubles:fake_renderer"
SITE = Path(__file__).parent / "site"
real_renderer = rendering.new_renderer


def render_with(name):
    """It holds until the test ends."""
    os.environ["TEST_RENDERER"] = name


def new_renderer(runtime):
    name = os.environ.get("TEST_RENDERER")
    return (pkgutil.resolve_name(name) if name else real_renderer)(runtime)


rendering.new_renderer = new_renderer
sys.path.insert(0, str(SITE))  # a render process takes its path from the process that starts it
