"""`load` and `draw`, which accept every supported kind of input."""

import numbers
import os
import warnings
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from kerf._core import (
    Camera,
    Drawing,
    Frame,
    Model,
    Page,
    Renderer,
    Section,
    Solid,
    Svg,
    is_drawing,
    load_model,
    load_svg,
    parse_script,
    parse_svg,
)
from kerf._meshes import convert_to_solid

View: TypeAlias = Camera | str | Sequence[float] | NDArray[Any]
Color: TypeAlias = str | Sequence[float] | NDArray[Any]


class FrameOptions(TypedDict, total=False):
    """The keyword arguments of `Renderer.draw`."""

    width: int
    height: int
    samples: int
    depth: bool
    normals: bool
    ids: bool
    edges: bool
    wireframe: bool
    look: Literal["plain", "studio", "heat"]
    axes: bool
    scales: bool
    crosshairs: bool
    hatching: bool
    projection: Literal["perspective", "orthographic"]


def load(file: str | os.PathLike[str], *, timeout: float = 0, confine: bool = False) -> Model | Svg:
    """Loads `file` as an `Svg` if its extension or contents are SVG, and otherwise as a `Model`."""
    return load_svg(file, timeout=timeout) if is_drawing(file) else load_model(file, timeout=timeout, confine=confine)


def _is_svg_text(text: str) -> bool:
    markup = text.strip("\ufeff \t\r\n")
    return markup.startswith("<") and ">" in markup and not os.path.isfile(text)


def _convert_subject(subject: object, warning_texts: list[str]) -> Solid | Model | Drawing | Svg:
    """Returns `subject` as a type that a `Renderer` accepts. Appends any warnings to `warning_texts`."""
    if isinstance(subject, Solid | Model | Drawing | Svg):
        return subject
    document: Model | Svg
    if isinstance(subject, bytes | bytearray | memoryview):
        document = parse_svg(bytes(subject))
    elif isinstance(subject, str) and _is_svg_text(subject):
        document = parse_svg(subject)
    elif isinstance(subject, str | os.PathLike):
        document = load(subject)
    elif (solid := convert_to_solid(subject, warning_texts)) is not None:
        return solid
    elif (
        isinstance(subject, tuple | list | dict | np.ndarray | numbers.Number | None)
        or (source := str(subject)).startswith("<")  # A default `repr`. No script starts like this.
    ):
        raise TypeError(
            "subject must be a Solid, Model, Drawing, Svg, path, SVG text or bytes, mesh, (vertices, triangles) pair, "
            f"or an object whose str is OpenSCAD source, got {type(subject).__name__}"
        )
    else:
        document = parse_script(source)
    warning_texts += map(str, document.warnings)
    return document


def draw(
    subject: object,
    view: View | Sequence[View] | None = None,
    *,
    scheme: str = "Cornfield",
    background: Color | None = None,
    section: Section | None = None,
    renderer: Renderer | None = None,
    **options: Unpack[FrameOptions],
) -> Frame:
    """Renders `subject`, which is one of these:

    - a `Solid`, `Model`, `Drawing` or `Svg`;
    - a file path;
    - SVG text or bytes;
    - a trimesh mesh or scene, another object with `vertices` and `faces`, or a (vertices, triangles) pair;
    - an object whose `str` is OpenSCAD source.

    A drawing is scaled to fit `width` and `height`. Warnings from loading `subject` go to `warnings.warn`.
    """
    if unknown_names := options.keys() - FrameOptions.__annotations__:
        raise TypeError(
            f"unknown option '{min(unknown_names)}'; expected one of scheme, background, section, renderer, "
            + ", ".join(FrameOptions.__annotations__)
        )
    warning_texts: list[str] = []
    subject = _convert_subject(subject, warning_texts)
    for text in warning_texts:
        warnings.warn(text, stacklevel=2)
    renderer = renderer or Renderer()
    if isinstance(subject, Solid | Model):
        solid, camera = (
            (subject.solid, subject.camera or subject.default_view)
            if isinstance(subject, Model)
            else (subject, "diagonal")
        )
        renderer.set_solid(solid, scheme=scheme, background=background, section=section)
        return renderer.draw(camera if view is None else view, **options)

    unsupported = options.keys() - {"width", "height"}
    unsupported |= {name for name, value in (("view", view), ("section", section)) if value is not None}
    if unsupported:
        raise TypeError(f"a drawing accepts only width, height and background, got {', '.join(sorted(unsupported))}")
    if isinstance(subject, Svg):
        drawing, area = subject.drawing, [0, 0, subject.width, subject.height]
    else:
        drawing, area = subject, subject.bounds() or [0, 0, 1, 1]
    page = Page(area, width=options.get("width", 0), height=options.get("height", 0))
    renderer.set_drawing(drawing, background="transparent" if background is None else background)
    return renderer.draw(page.viewport, width=page.width, height=page.height)
