"""Expands the inputs of `draw_files` to tasks: a directory to its files, and a script to its parameter sets."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import kerf
from kerf.datasets._tasks import Task

NamedSets: TypeAlias = Mapping[str, Mapping[str, Any]]
ParameterSets: TypeAlias = NamedSets | str | os.PathLike[str] | bool


def _read_parameter_sets(file: Path) -> NamedSets:
    """Reads the parameter file of OpenSCAD's customizer. Raises `kerf.Error`."""
    try:
        sets = json.loads(file.read_bytes())["parameterSets"]
        return {name: dict(values) for name, values in (sets or {}).items()}
    except (OSError, ValueError) as error:
        cause = f"cannot read the parameter sets: {error}"
    except (LookupError, TypeError, AttributeError):
        cause = 'a parameter file must have an object named "parameterSets", with an object for each set'
    raise kerf.Error(f"{file}: {cause}", cause, str(file))


def _expand_directories(inputs: Iterable[str | os.PathLike[str]]) -> Iterator[tuple[Path, Path]]:
    """Yields each file's absolute path, and its directory relative to the input that contains it."""
    for path in map(Path, map(os.path.abspath, inputs)):
        if not path.is_dir():
            yield path, Path()
        elif relative_paths := kerf.find_inputs(path):
            yield from ((path / relative_path, relative_path.parent) for relative_path in relative_paths)
        else:
            raise kerf.Error(f"{path}: the directory contains no models or drawings")


def make_tasks(
    inputs: Iterable[str | os.PathLike[str]], parameter_sets: ParameterSets, failures: dict[Path, str]
) -> list[Task]:
    """Returns the tasks of each distinct file. A script whose own parameter file is invalid is added to `failures`."""
    shared_file = Path(os.path.abspath(parameter_sets)) if isinstance(parameter_sets, str | os.PathLike) else None
    shared_sets = parameter_sets if isinstance(parameter_sets, Mapping) else {}
    if shared_file is not None:
        shared_sets = _read_parameter_sets(shared_file)
    relative_directories: dict[Path, Path] = {}
    for file, relative_directory in _expand_directories(inputs):
        relative_directories.setdefault(file, relative_directory)

    tasks = []
    for file, relative_directory in relative_directories.items():
        parameter_file, sets = shared_file, shared_sets
        if file.suffix.lower() != ".scad":
            sets = {}
        elif parameter_sets is True and file.with_suffix(".json").exists():
            parameter_file = file.with_suffix(".json")
            try:
                sets = _read_parameter_sets(parameter_file)
            except kerf.Error as error:
                failures[file] = str(error)
                continue
        tasks += [Task(file, relative_directory, name, values, parameter_file) for name, values in sets.items()]
        if not sets:
            tasks.append(Task(file, relative_directory))
    return tasks
