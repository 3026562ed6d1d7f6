"""Submits one task per input file and parameter set to a Dask cluster, and collects the results."""

import collections
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, as_completed
from distributed.comm import get_address_host
from tqdm.auto import tqdm

import kerf
from kerf._draw import Color
from kerf.datasets._devices import get_visible_gpus
from kerf.datasets._inputs import ParameterSets, make_tasks
from kerf.datasets._tasks import Device, Settings, Task, get_manifest_path
from kerf.datasets._worker import TaskResult, render_task

# Bounds the scheduler's load when there are many input files.
MAX_PENDING_TASKS = 4096


@dataclass
class Report:
    """The result for each input file. `failed` maps a file to its error message.

    A script has failed if any of its parameter sets has, and is skipped only if all of them are.
    """

    drawn: list[Path] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    failed: dict[Path, str] = field(default_factory=dict)
    warnings: dict[Path, tuple[str, ...]] = field(default_factory=dict)


def _connect_client(scheduler: str | None, workers: int | None, device: Device) -> Client:
    if scheduler is not None:
        return Client(scheduler, set_as_default=False)
    worker_count = workers or (device != "cpu" and kerf.gpu_count()) or CPU_COUNT
    thread_count = max(CPU_COUNT // worker_count, 1)
    return Client(
        n_workers=worker_count,
        threads_per_worker=thread_count,
        dashboard_address=None,
        memory_limit=0,
        set_as_default=False,
    )


def _compute_worker_ranks(client: Client) -> dict[str, int]:
    """Maps each worker's address to its index among the workers with the same host and the same visible GPUs."""
    counters: dict[tuple[str, str], Iterator[int]] = collections.defaultdict(itertools.count)
    visible_gpus = client.run(get_visible_gpus, on_error="ignore")
    return {
        address: next(counters[get_address_host(address), visible_gpus[address]]) for address in sorted(visible_gpus)
    }


def _record_failure(task: Task, message: str, report: Report) -> None:
    if task.set_name is not None:
        message += f" (in parameter set '{task.set_name}')"
    report.failed[task.file] = f"{report.failed[task.file]}\n{message}" if task.file in report.failed else message


def _reject_output_conflicts(tasks: list[Task], settings: Settings, report: Report) -> list[Task]:
    """Returns `tasks`, except those with an output path already in use, which go to `report.failed`."""
    owners = {task.file: task.file for task in tasks}
    accepted_tasks = []
    for task in tasks:
        paths = [
            path for image in settings.get_image_paths(task).values() for path in (image, get_manifest_path(image))
        ]
        if used_path := next((path for path in paths if path in owners), None):
            _record_failure(task, f"{used_path} is also an output of {owners[used_path]}, or is an input", report)
        else:
            owners |= dict.fromkeys(paths, task.file)
            accepted_tasks.append(task)
    return accepted_tasks


def _record_result(task: Task, future: "Future[TaskResult]", report: Report) -> None:
    try:
        result = future.result()
    except KilledWorker:
        _record_failure(task, "every worker that ran this file's task died", report)
    except (kerf.Error, OSError, MemoryError) as error:
        _record_failure(task, str(error), report)
    else:
        (report.skipped if result.was_skipped else report.drawn).append(task.file)
        if result.warnings:
            report.warnings[task.file] = tuple(dict.fromkeys(report.warnings.get(task.file, ()) + result.warnings))


def draw_files(
    files: Iterable[str | os.PathLike[str]] | str | os.PathLike[str],
    output: str | os.PathLike[str],
    views: Sequence[str] | Mapping[str, kerf.View] | None = None,
    *,
    parameter_sets: ParameterSets = False,
    scheduler: str | None = None,
    workers: int | None = None,
    device: Device = "auto",
    overwrite: bool = False,
    timeout: float = 0,
    confine: bool = False,
    progress: bool = True,
    scheme: str = "Cornfield",
    background: Color | None = None,
    **options: Unpack[kerf.FrameOptions],
) -> Report:
    """Renders each of `files`, which may be directories, from each of `views` to the path pattern `output`.

    In `output`, `{stem}` and `{name}` are the input's file name without and with its extension, `{dir}` is its
    directory relative to the one in `files`, `{view}` is the view's name, and `{set}` is the parameter set's name.

    Without `views`, a model has the view "diagonal", and a DXF file has its `Model.default_view`, named "default". A
    drawing always has one view, named "page".

    A script is rendered with each of `parameter_sets`: a mapping from a set's name to its values, the path of a
    customizer file, or True for the NAME.json beside each NAME.scad.

    Depths, normals and ids are written next to each image, as NAME.depth.npy, NAME.normals.npy and NAME.ids.npy.
    NAME.view.json has the camera matrices, and identifies the sources and options. Unless `overwrite` is true, a view
    is skipped if those are unchanged.

    Tasks run on the `scheduler` at that address, or on a local cluster of `workers` processes. A file that fails is
    listed in the returned report, and does not stop the others.
    """
    if scheme.lower().endswith(".json"):
        scheme = os.path.abspath(scheme)
    named_views: dict[str, kerf.View] = (
        dict(views) if isinstance(views, Mapping) else {name: name for name in views or ()}
    )
    settings = Settings(
        os.path.abspath(output),
        None if views is None else named_views,
        scheme,
        background,
        options,
        device,
        overwrite,
        timeout,
        confine,
    )
    if len(named_views) > 1 and "{view}" not in settings.output_pattern:
        raise kerf.Error(f"output must contain {{view}} when there are {len(named_views)} views, got '{output}'")
    if parameter_sets and "{set}" not in settings.output_pattern:
        raise kerf.Error(f"output must contain {{set}} when there are parameter sets, got '{output}'")
    # Validate the options here, so that an invalid one raises once instead of failing every file.
    kerf.draw(
        kerf.Solid(),
        None if views is None else list(named_views.values()),
        scheme=scheme,
        background=background,
        **options | {"width": 1, "height": 1},
    )
    report = Report()
    inputs = [files] if isinstance(files, str | os.PathLike) else files
    tasks = _reject_output_conflicts(make_tasks(inputs, parameter_sets, report.failed), settings, report)

    with (
        _connect_client(scheduler, workers, device) as client,
        tqdm(total=len(tasks), unit="task", disable=not progress) as progress_bar,
    ):
        ranks = _compute_worker_ranks(client)
        unsubmitted_tasks = iter(tasks)
        pending: dict[Future[TaskResult], Task] = {}
        completed_futures = as_completed(loop=client.loop)

        def submit_tasks(task_count: int) -> None:
            for task in itertools.islice(unsubmitted_tasks, task_count):
                future = client.submit(render_task, task, settings, ranks, pure=False)
                pending[future] = task
                completed_futures.add(future)

        submit_tasks(MAX_PENDING_TASKS)
        for future in completed_futures:
            _record_result(pending.pop(future), future, report)
            progress_bar.update()
            submit_tasks(1)
    report.drawn = sorted({*report.drawn} - report.failed.keys())
    report.skipped = sorted({*report.skipped} - {*report.drawn} - report.failed.keys())
    return report
