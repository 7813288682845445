"""Making a renderer only when one is needed, since its imports would slow every command."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from takesmith.engine.renderer import Renderer
    from takesmith.engine.runtime import Runtime


def new_renderer(runtime: "Runtime") -> "Renderer":
    from takesmith.engine.renderer import Renderer

    return Renderer(runtime)
