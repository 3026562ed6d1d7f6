"""Measures frame times of models that are already loaded."""

import hashlib
import os
import subprocess
from pathlib import Path
from statistics import geometric_mean

from report.harness import ModelBenchmark, make_python_command
from report.tables import print_header, print_row, print_speedup_summary

MESHING_TIMEOUT_SECONDS = 600

ABLATION_FLAGS = {
    "No traversal (every brush in every tile)": "--traversal=0",
    "No Goldfeather erasure": "--erasure=0",
    "No occlusion culling": "--occlusion=0",
    "One factor slot per resolved tile": "--slots=1",
    "One quadtree level per pass": "--splits=1",
    "Culling stops at 1x1 tiles": "--stop-size=1",
    "Culling stops at 4x4 tiles": "--stop-size=4",
    "Culling stops at 16x16 tiles": "--stop-size=16",
    "Culling stops at 32x32 tiles": "--stop-size=32",
    "Antialiased": "--samples=0",
}


def get_mesh(benchmark: ModelBenchmark, model: Path) -> Path | None:
    """Returns the reference mesh of `model`, or else a cached Manifold mesh. Returns None if meshing fails."""
    if model.stem in benchmark.reference_meshes:
        return benchmark.reference_meshes[model.stem]
    mesh = benchmark.build_directory / "meshes" / f"{hashlib.sha256(model.read_bytes()).hexdigest()}.stl"
    mesh.parent.mkdir(exist_ok=True)
    if not mesh.exists():
        benchmark.mesh_with_manifold(model, mesh, MESHING_TIMEOUT_SECONDS)
    return mesh if mesh.exists() else None


def print_embree_table(benchmark: ModelBenchmark) -> None:
    speedups: dict[str, dict[str, float]] = {"real": {}, "stress": {}}
    print_header("Model", "kerf ms", "Embree ms", "Speedup")
    for group, models in ("real", benchmark.frame_time_models), ("stress", benchmark.stress_models):
        for model in models:
            mesh = get_mesh(benchmark, model)
            orbit = benchmark.measure_orbits([model], "--frames=24")[0]
            embree_ms = benchmark.measure_embree(mesh, orbit, 24)["frame_ms"] if mesh else None
            if embree_ms:
                speedups[group][model.stem] = embree_ms / orbit["frame_ms"]
            print_row(model.stem, orbit["frame_ms"], embree_ms, speedups[group].get(model.stem))
    print_speedup_summary(speedups)


def print_ablation_table(benchmark: ModelBenchmark, *flags: str) -> None:
    groups = {
        name: models
        for name, models in [("Real", benchmark.frame_time_models), ("Stress", benchmark.stress_models)]
        if models
    }

    def measure_groups(flag: str) -> list[list[float]]:
        return [benchmark.measure_frame_ms(models, "--frames=5", *flags, *flag.split()) for models in groups.values()]

    # The speed of shared cores drifts, so variants are interleaved, and each model uses its minimum over the rounds.
    rounds = [{flag: measure_groups(flag) for flag in ("", *ABLATION_FLAGS.values())} for _ in range(3)]

    def compute_mean_ms(flag: str, group_index: int) -> float:
        return geometric_mean(map(min, zip(*(round_times[flag][group_index] for round_times in rounds), strict=True)))

    print_header("Frame time relative to the default", *groups)
    for name, flag in ABLATION_FLAGS.items():
        print_row(
            name,
            *(
                compute_mean_ms(flag, group_index) / compute_mean_ms("", group_index)
                for group_index in range(len(groups))
            ),
        )


def print_thread_table(benchmark: ModelBenchmark) -> None:
    print_header(f"Speedup on {len(os.sched_getaffinity(0))} threads", "Geometric mean", "Minimum", "Maximum")
    for width, height in (1920, 1080), (3840, 2160):
        size_flags = f"--width={width}", f"--height={height}"
        for name, models in ("Real", benchmark.frame_time_models), ("Stress", benchmark.stress_models):
            pairs = zip(
                benchmark.measure_frame_ms(models, *size_flags, "--threads=1", "--frames=5"),
                benchmark.measure_frame_ms(models, *size_flags, "--frames=25"),
                strict=True,
            )
            if speedups := [single_thread_ms / all_threads_ms for single_thread_ms, all_threads_ms in pairs]:
                print_row(f"{name}, {width}x{height}", geometric_mean(speedups), min(speedups), max(speedups))


def print_python_tables(benchmark: ModelBenchmark) -> None:
    script = Path(__file__).parents[1] / "library.py"
    program = benchmark.build_directory / "bench/kerf_frames"
    subprocess.run(make_python_command(benchmark.build_directory, script, program, *benchmark.real_models), check=True)
