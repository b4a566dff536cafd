"""The hooks by which a plugin announces what it adds. Each is optional."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from mltui.contract.algorithm import Algorithm
    from mltui.contract.lessons import Lesson, Sample

hookspec = pluggy.HookspecMarker("mltui")
hookimpl = pluggy.HookimplMarker("mltui")


@hookspec
def mltui_algorithms() -> list[type[Algorithm]]:
    """Algorithm classes."""
    raise NotImplementedError


@hookspec
def mltui_samples() -> list[Sample]:
    """Data files that users can open by name."""
    raise NotImplementedError


@hookspec
def mltui_lessons() -> list[Lesson]:
    """Lessons besides those that belong to an algorithm."""
    raise NotImplementedError
