"""A worker's renderer, and its fallback from the GPU to the CPU."""

import os
import threading
from collections.abc import Callable
from typing import TypeVar

import kerf
from kerf.datasets._tasks import Device

Result = TypeVar("Result")

_lock = threading.Lock()
_renderers: dict[tuple[Device, int], kerf.Renderer] = {}


def get_visible_gpus() -> str:
    return os.environ.get("CUDA_VISIBLE_DEVICES", "")


def run_with_renderer(
    device: Device, rank: int, render: Callable[[kerf.Renderer], Result], warnings: list[str]
) -> Result:
    """Calls `render` with this process's renderer, on one thread at a time. `rank` selects the GPU.

    With `device="auto"`, a call that fails on the GPU is repeated on the CPU. If it succeeds there, the GPU was the
    cause: a warning is appended to `warnings`, and later calls use the CPU.
    """
    key = device, rank
    with _lock:
        try:
            if key not in _renderers:
                gpu_count = 0 if device == "cpu" else kerf.gpu_count()
                _renderers[key] = kerf.Renderer("cuda", gpu=rank % gpu_count) if gpu_count else kerf.Renderer(device)
            return render(_renderers[key])
        except kerf.Error as error:
            if device != "auto" or (key in _renderers and _renderers[key].device == "cpu"):
                raise
            cpu_renderer = kerf.Renderer("cpu")
            result = render(cpu_renderer)
            _renderers[key] = cpu_renderer
            warnings.append(f"the GPU is unusable, so this worker renders on the CPU: {error}")
            return result
