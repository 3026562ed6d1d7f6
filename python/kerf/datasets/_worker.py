"""The function that a Dask worker runs for one task."""

import copy
import functools
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from distributed import get_worker

import kerf
from kerf.datasets._devices import run_with_renderer
from kerf.datasets._manifest import compute_source_digests, is_current, write_manifest
from kerf.datasets._tasks import Settings, Task, format_json, get_manifest_path


@dataclass(frozen=True)
class TaskResult:
    was_skipped: bool = False
    warnings: tuple[str, ...] = ()


def _load_document(task: Task, settings: Settings) -> kerf.Model | kerf.Svg:
    if task.set_name is None:
        return kerf.load(task.file, timeout=settings.timeout, confine=settings.confine)
    load_script = functools.partial(kerf.load_model, task.file, timeout=settings.timeout, confine=settings.confine)
    if task.parameter_file is not None:
        return load_script(parameter_set=(task.parameter_file, task.set_name))
    return load_script(definitions=[f"{name}={format_json(value)}" for name, value in task.parameters.items()])


def _resolve_camera(view: kerf.View, options: kerf.FrameOptions, renderer: kerf.Renderer) -> kerf.Camera:
    """Returns the camera that `Renderer.draw` uses for `view`. `options` must have a width and a height."""
    if isinstance(view, kerf.Camera):
        camera = copy.copy(view)
    else:
        rotation = kerf.view_rotation(view) if isinstance(view, str) else view
        camera = renderer.fitted(kerf.Camera(rotation=rotation), options["width"] / options["height"])
    camera.projection = options.get("projection") or camera.projection
    return camera


def _render_views(
    document: kerf.Model | kerf.Svg, views: Mapping[str, kerf.View | None], settings: Settings, renderer: kerf.Renderer
) -> list[tuple[kerf.Frame, dict[str, Any]]]:
    """Returns the frame of each view, and the fields that describe its camera in the manifest."""
    options = settings.options
    if isinstance(document, kerf.Svg):
        width, height = options.get("width", 0), options.get("height", 0)
        return [
            (kerf.draw(document, background=settings.background, renderer=renderer, width=width, height=height), {})
        ]
    renderer.set_solid(document.solid, scheme=settings.scheme, background=settings.background)
    # Cameras may have different sizes, and each call renders one size.
    names_by_size: dict[tuple[int, int], list[str]] = {}
    resolved_views = {name: document.default_view if view is None else view for name, view in views.items()}
    for name, view in resolved_views.items():
        width, height = getattr(view, "image_size", None) or (512, 512)
        names_by_size.setdefault((options.get("width", width), options.get("height", height)), []).append(name)
    results = {}
    for (width, height), names in names_by_size.items():
        sized_options = options | {"width": width, "height": height}
        cameras = [_resolve_camera(resolved_views[name], sized_options, renderer) for name in names]
        for name, camera, frame in zip(names, cameras, renderer.draw(cameras, **sized_options), strict=True):
            results[name] = (
                frame,
                {
                    "width": width,
                    "height": height,
                    "projection": camera.projection,
                    "intrinsics": camera.compute_intrinsics(width, height).tolist(),
                    "extrinsics": camera.compute_extrinsics().tolist(),
                },
            )
    return [results[name] for name in views]


def render_task(task: Task, settings: Settings, ranks: dict[str, int]) -> TaskResult:
    """Writes the outputs of `task` that are not current, or all of them if `settings.overwrite` is true.

    `ranks` maps a worker's address to its index among the workers that share its GPUs, which selects its GPU.
    """
    pending_images = {
        view: image_path
        for view, image_path in settings.get_image_paths(task).items()
        if settings.overwrite
        or not is_current(get_manifest_path(image_path), settings.describe_image(task, view, image_path))
    }
    if not pending_images:
        return TaskResult(was_skipped=True)
    pending_views = {name: view for name, view in settings.get_views(task).items() if name in pending_images}
    worker = get_worker()
    with kerf.ThreadLimit(worker.state.nthreads):
        load_start_ns = time.time_ns()
        document = _load_document(task, settings)
        missing_files = document.missing_files if isinstance(document, kerf.Model) else []
        source_digests = compute_source_digests([task.file, *document.dependencies, *missing_files], load_start_ns)
        warnings = [str(warning) for warning in document.warnings]
        # Only rendering is serialized, so the worker's other threads can load and write concurrently.
        results = run_with_renderer(
            settings.device,
            ranks.get(worker.address, os.getpid()),
            lambda renderer: _render_views(document, pending_views, settings, renderer),
            warnings,
        )
        for (view, image_path), (frame, camera_fields) in zip(pending_images.items(), results, strict=True):
            array_paths = settings.get_array_paths(task, image_path)
            image_path.parent.mkdir(parents=True, exist_ok=True)
            frame.save_arrays(**array_paths)
            frame.save(image_path)
            write_manifest(
                get_manifest_path(image_path),
                camera_fields,
                settings.describe_image(task, view, image_path),
                source_digests,
                [image_path, *array_paths.values()],
            )
    return TaskResult(warnings=tuple(warnings))
