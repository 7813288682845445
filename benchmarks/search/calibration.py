"""What each reward term gives undirected takes, which should be 0.5 in every voice.

python benchmarks/search/calibration.py LINES VOICE...
"""

import sys
from statistics import fmean

from material import LINES

from takesmith.engine.catalog import resolve
from takesmith.engine.line import Line
from takesmith.engine.renderer import Renderer
from takesmith.engine.runtime import Runtime
from takesmith.engine.settings import Settings
from takesmith.environment import Environment

# Each term is scored, and yet next to nothing is applied.
BARELY = ", ".join("slightly " * 12 + word for word in ("fast", "high", "lively", "loud"))

if __name__ == "__main__":
    renderer = Renderer(Runtime(Environment.read().home / "cache", threads=1))
    for voice in sys.argv[2:]:
        settings = Settings(voice=voice, method="single", recogniser="none")
        lines = (Line(id="a", text=text, direction=BARELY) for text in LINES[: int(sys.argv[1])])
        terms = [renderer.render(resolve(line, settings)).scores.terms for line in lines]
        print(voice, {axis: round(fmean(each[axis] for each in terms), 2) for axis in terms[0]})
