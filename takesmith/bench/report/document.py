"""Filling in the page. It holds its own style, script and audio, and may load nothing else."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

import jinja2

from takesmith.bench.conclusion import verdict
from takesmith.bench.files import replacing
from takesmith.bench.metrics import KINDS
from takesmith.bench.report.axis import Axis
from takesmith.phrases import count
from takesmith.widgets import WIDGETS

PAGE = Path(__file__).parent / "page"
SCRIPTS = [*sorted(WIDGETS.glob("*.js")), PAGE / "takes.js"]
# A file that stands alone cannot import, so the modules are joined into one script.
MODULE_SYNTAX = re.compile(r"^(?:import .*|export )", re.MULTILINE)


def write_page(path: Path, **content: Any) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([PAGE, WIDGETS]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(Axis=Axis, count=count, kinds=KINDS, verdict=verdict)
    script = MODULE_SYNTAX.sub("", "".join(path.read_text("utf-8") for path in SCRIPTS))
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    template = templates.get_template("report.html")
    with replacing(path) as file:
        file.writelines(template.generate(script=script, script_hash=script_hash, **content))
