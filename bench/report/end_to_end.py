"""Measures complete processes, from an input file to a PNG."""

import contextlib
import io
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from PIL import Image

from report.harness import FULL_HD_FLAG, ModelBenchmark, measure_process_ms
from report.tables import print_header, print_row, print_speedup_summary


@contextlib.contextmanager
def run_x_server() -> Iterator[None]:
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1920x1080x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        os.environ["DISPLAY"] = ":" + server.stdout.readline().strip()
        try:
            yield
        finally:
            server.terminate()


def measure_preview_ms(benchmark: ModelBenchmark, model: Path) -> float | None:
    return measure_process_ms(
        ["openscad", model, "-o", benchmark.work_directory / "preview.png", FULL_HD_FLAG],
        timeout_seconds=benchmark.timeout_seconds,
    )


def measure_mesh_and_trace_ms(benchmark: ModelBenchmark, model: Path) -> float | None:
    """Returns the time to mesh `model` with Manifold, build Embree's BVH and trace one frame."""
    mesh = benchmark.work_directory / "peer.stl"
    meshing_ms = benchmark.mesh_with_manifold(model, mesh, benchmark.timeout_seconds)
    if meshing_ms is None or meshing_ms >= 1000 * benchmark.timeout_seconds:
        return meshing_ms
    embree_times = benchmark.measure_embree(mesh, benchmark.measure_orbits([model], "--frames=1")[0], 1)
    return meshing_ms + float(embree_times["build_ms"] + embree_times["frame_ms"])


def print_peer_table(benchmark: ModelBenchmark) -> None:
    speedups: dict[str, dict[str, float]] = {}
    print_header("Model", "kerf ms", "OpenSCAD preview ms", "Manifold and Embree ms")
    with run_x_server():
        measure_preview_ms(benchmark, benchmark.real_models[0])
        for index, model in enumerate(benchmark.real_models):
            kerf_ms = benchmark.measure_image_ms(model, FULL_HD_FLAG)
            peer_times = {
                "preview": measure_preview_ms(benchmark, model),
                "Manifold and Embree": measure_mesh_and_trace_ms(benchmark, model),
            }
            print_row(model.stem, kerf_ms, *peer_times.values())
            for peer, peer_ms in peer_times.items():
                for group in peer, f"{peer}, {'odd' if index % 2 else 'even'} models":
                    if peer_ms:
                        speedups.setdefault(group, {})[model.stem] = peer_ms / kerf_ms
    print_speedup_summary(dict(sorted(speedups.items())))

    cube = benchmark.work_directory / "cube.csg"
    cube.write_text("cube(1);")
    print_header("Smallest job", "ms")
    print_row("cube(1) at the default size", benchmark.measure_image_ms(cube, run_count=21))


def print_png_size_table(benchmark: ModelBenchmark) -> None:
    size_ratios = []
    for model in benchmark.real_models + benchmark.stress_models:
        benchmark.measure_image_ms(model, FULL_HD_FLAG, run_count=1)
        with Image.open(benchmark.work_directory / "kerf.png") as image:
            image.save(pillow_png := io.BytesIO(), "png")
        size_ratios.append((benchmark.work_directory / "kerf.png").stat().st_size / pillow_png.tell())
    print_header("Images", "Median size relative to Pillow at zlib's default level", "Maximum")
    print_row(str(len(size_ratios)), median(size_ratios), max(size_ratios))
