"""What a worker is asked to render, and the paths that it writes."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

import kerf
from kerf._core import load_scheme_colors
from kerf._draw import Color

Device: TypeAlias = Literal["auto", "cpu", "cuda"]
ARRAY_NAMES: tuple[Literal["depth", "normals", "ids"], ...] = "depth", "normals", "ids"
# The variables that change how a script evaluates.
ENVIRONMENT_NAMES = "KERF_DIALECT", "OPENSCADPATH", "OPENSCAD_FONT_PATH"


@dataclass(frozen=True)
class Task:
    """One input file with one set of parameters."""

    file: Path
    relative_directory: Path = Path()  # Within the directory that was given as the input.
    set_name: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    parameter_file: Path | None = None  # The customizer file that `parameters` are from, in which all values are text.


def _encode_json_value(value: object) -> object:
    if isinstance(value, kerf.Camera):
        return repr(value)
    if isinstance(value, np.ndarray | np.generic | Sequence):
        return np.asarray(value).tolist()
    raise kerf.ArgumentError(f"a parameter or an option must be a number, bool, str or list, got {value!r}")


def format_json(value: object) -> str:
    """Returns `value` as JSON. Numbers, strings, booleans and lists of them are then also OpenSCAD literals."""
    return json.dumps(value, ensure_ascii=False, default=_encode_json_value)


@dataclass(frozen=True)
class Settings:
    """The arguments of `draw_files` that every task needs."""

    output_pattern: str
    views: dict[str, kerf.View] | None  # None selects the default view of each file.
    scheme: str
    background: Color | None
    options: kerf.FrameOptions
    device: Device
    overwrite: bool
    timeout: float
    confine: bool

    def get_views(self, task: Task) -> Mapping[str, kerf.View | None]:
        """Maps each view's name to the view, or to None if the file determines it."""
        if kerf.is_drawing(task.file):
            return {"page": None}
        if self.views is not None:
            return self.views
        return {"default": None} if task.file.suffix.lower() == ".dxf" else {"diagonal": "diagonal"}

    def get_image_paths(self, task: Task) -> dict[str, Path]:
        """Maps each view's name to its output path."""
        values = {
            "{stem}": task.file.stem,
            "{name}": task.file.name,
            "{dir}": str(task.relative_directory),
            # A set's name comes from a file, and must remain one path component.
            "{set}": re.sub(r"[/\0]|^\.|^$", "_", "default" if task.set_name is None else task.set_name),
        }
        parts = re.split(r"(\{\w+\})", self.output_pattern)
        return {
            view: Path("".join((values | {"{view}": view}).get(part, part) for part in parts))
            for view in self.get_views(task)
        }

    def get_array_paths(self, task: Task, image_path: Path) -> dict[str, Path]:
        """Maps the name of each requested array to its .npy path next to `image_path`."""
        requested = [] if kerf.is_drawing(task.file) else [name for name in ARRAY_NAMES if self.options.get(name)]
        return {name: image_path.with_suffix(f".{name}.npy") for name in requested}

    def describe_image(self, task: Task, view: str, image_path: Path) -> dict[str, Any]:
        """Returns all that determines one image apart from the contents of its sources, as JSON values."""
        description = {
            "kerf_version": kerf.__version__,
            "input": str(task.file),
            "image": image_path.name,
            "parameters": dict(task.parameters),
            "view": self.get_views(task)[view],
            "scheme": load_scheme_colors(self.scheme),
            "background": self.background,
            "options": {name: value for name, value in self.options.items() if value is not False},
            "confine": self.confine,
            "environment": {name: os.environ[name] for name in ENVIRONMENT_NAMES if name in os.environ},
        }
        return dict(json.loads(format_json(description)))


def get_manifest_path(image_path: Path) -> Path:
    return image_path.with_suffix(".view.json")
