"""The benchmark's input models, and functions that time programs on them."""

import json
import lzma
import os
import shutil
import signal
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

FULL_HD_FLAG = "--imgsize=1920,1080"

Argument = str | Path
JsonRecord = dict[str, Any]


def measure_process_ms(
    command: list[Argument], run_count: int = 1, timeout_seconds: float | None = None
) -> float | None:
    """Returns the median wall-clock time of `command`, or None if it fails. A timeout returns the timeout's length."""
    times = []
    for _ in range(run_count):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True)
        # Popen's own timeout polls, which would add noise to the shortest runs.
        signal.signal(signal.SIGALRM, lambda *_, process_group=process.pid: os.killpg(process_group, signal.SIGKILL))
        signal.setitimer(signal.ITIMER_REAL, timeout_seconds or 0)
        process.communicate()
        signal.setitimer(signal.ITIMER_REAL, 0)
        times.append(1000 * (time.perf_counter() - start))
        if timeout_seconds and times[-1] >= 1000 * timeout_seconds:
            return 1000 * timeout_seconds
        if process.returncode != 0:
            return None
    return statistics.median(times)


def measure_reported_ms(command: list[Argument], timing_file: Path, timeout_seconds: float) -> float | None:
    """Like `measure_process_ms`, but returns the time that `command` writes to `timing_file`."""
    process_time_ms = measure_process_ms(command, timeout_seconds=timeout_seconds)
    if process_time_ms is None or process_time_ms >= 1000 * timeout_seconds:
        return process_time_ms
    return float(timing_file.read_text())


def make_python_command(build_directory: Path, *arguments: Argument) -> list[Argument]:
    """Returns a command for an interpreter that imports the kerf package from `build_directory`."""
    search_path = os.pathsep.join(map(str, [build_directory / "python", Path(__file__).parents[1]]))
    return ["env", f"PYTHONPATH={search_path}", build_directory / "venv/bin/python", *arguments]


def measure_peak_memory_mb(command: list[Argument]) -> float:
    """Returns the maximum resident set size of `command`."""
    time_output = subprocess.run(["time", "--format=%M", *command], check=True, capture_output=True).stderr
    return int(time_output.split()[-1]) / 1024


def run_json_command(command: list[Argument]) -> list[JsonRecord]:
    """Runs `command`, and parses each line of its output as JSON."""
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True).stdout
    return [json.loads(line) for line in output.splitlines()]


@dataclass
class ModelBenchmark:
    build_directory: Path
    work_directory: Path
    timeout_seconds: float
    generator: Path | None
    real_models: list[Path]
    stress_models: list[Path]
    reference_meshes: dict[str, Path]

    @classmethod
    def from_directory(
        cls,
        input_directory: Path,
        build_directory: Path,
        work_directory: Path,
        timeout_seconds: float,
        generator: Path | None,
    ) -> Self:
        """Copies the models in `input_directory` to `work_directory`, and decompresses .xz files."""

        def copy_files(source_directory: Path, suffix: str) -> list[Path]:
            target_directory = work_directory / source_directory.resolve().name
            target_directory.mkdir(exist_ok=True)
            for file in filter(Path.is_file, source_directory.glob("*")):
                if file.suffix == ".xz":
                    (target_directory / file.stem).write_bytes(lzma.decompress(file.read_bytes()))
                else:
                    shutil.copyfile(file, target_directory / file.name)
            return sorted(target_directory.glob(f"*{suffix}"))

        real_models = copy_files(
            input_directory / "real" if (input_directory / "real").is_dir() else input_directory, ".csg"
        )
        if not real_models:
            sys.exit(f"directory '{input_directory}' contains no .csg file")
        meshes = {mesh.stem: mesh for mesh in copy_files(input_directory / "meshes", ".stl")}
        return cls(
            build_directory,
            work_directory,
            timeout_seconds,
            generator,
            real_models,
            copy_files(input_directory / "stress", ".csg"),
            meshes,
        )

    @property
    def frame_time_models(self) -> list[Path]:
        """The real models that have a reference mesh, or all real models if none has."""
        return [model for model in self.real_models if model.stem in self.reference_meshes] or self.real_models

    def make_kerf_command(self, model: Path, *flags: str) -> list[Argument]:
        return [self.build_directory / "kerf", model, "-o", self.work_directory / "kerf.png", *flags]

    def measure_image_ms(self, model: Path, *flags: str, run_count: int = 5) -> float:
        command = self.make_kerf_command(model, *flags)
        return measure_process_ms(command, run_count) or sys.exit(f"kerf failed to render {model.name}")

    def measure_orbits(self, models: list[Path], *flags: str) -> list[JsonRecord]:
        return run_json_command([self.build_directory / "bench/kerf_frames", *flags, *models]) if models else []

    def measure_frame_ms(self, models: list[Path], *flags: str) -> list[float]:
        return [orbit["frame_ms"] for orbit in self.measure_orbits(models, *flags)]

    def measure_embree(self, mesh: Path, orbit: JsonRecord, frame_count: int) -> JsonRecord:
        """Traces `mesh` with Embree, using the cameras of kerf's `orbit`."""
        camera_arguments = map(str, [1920, 1080, frame_count, *orbit["target"], orbit["distance"]])
        return run_json_command([self.build_directory / "embree/embree_orbit", mesh, *camera_arguments])[0]

    def mesh_with_manifold(self, model: Path, mesh: Path, timeout_seconds: float) -> float | None:
        """Meshes `model`, and returns the milliseconds taken without Python's start-up and file output, or None."""
        timing_file = self.work_directory / "meshing_ms.txt"
        command: list[Argument] = [sys.executable, "-m", "report.peer_evaluator", model, timing_file, mesh]
        return measure_reported_ms(command, timing_file, timeout_seconds)
