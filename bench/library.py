"""Benchmarks the Python package, on the GPU if there is one: library.py KERF_FRAMES MODEL..."""

import functools
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import kerf
from kerf import Solid
from report.harness import run_json_command
from report.tables import print_header, print_row

ROUND_COUNT = 5


def measure_median_ms(frame_count: int, function: Callable[[int], object]) -> float:
    times = []
    for step in range(frame_count):
        start = time.perf_counter()
        result = function(step)  # Kept alive while the next frame renders, as in typical use.
        times.append(1000 * (time.perf_counter() - start))
    del result
    return median(times)


def make_orbit_cameras(camera: kerf.Camera, frame_count: int) -> list[kerf.Camera]:
    return [
        kerf.Camera(camera.target, (55, 0, 25 + 360 * step / frame_count), camera.distance)
        for step in range(frame_count)
    ]


def print_cpp_comparison_row(renderer: kerf.Renderer, program: Path, model: Path, width: int, height: int) -> None:
    frame_count = 200 if width < 1000 else 24
    renderer.set_solid(kerf.load_model(model).solid)
    cameras = make_orbit_cameras(renderer.fitted(aspect=width / height), frame_count)
    flags = [f"--width={width}", f"--height={height}", f"--frames={frame_count}", "--samples=0", "--read"]
    flags += ["--cuda"] if renderer.device == "cuda" else []
    python_ms = cpp_ms = math.inf
    for _ in range(ROUND_COUNT):
        python_ms = min(
            python_ms,
            measure_median_ms(frame_count, lambda step: renderer.draw(cameras[step], width=width, height=height).color),
        )
        cpp_ms = min(cpp_ms, run_json_command([program, *flags, model])[0]["frame_ms"])
    print_row(f"{renderer.device}, {width}x{height}", cpp_ms, python_ms, python_ms / cpp_ms)


def print_scene_update_row(renderer: kerf.Renderer, width: int, height: int) -> None:
    pegs = [
        (Solid.cylinder(8, 2, 24) - Solid.sphere(2.5, 24)).translated((6 * (i % 25), 6 * (i // 25), 0))
        for i in range(500)
    ]
    static_pegs = Solid.union_of(pegs[1:])
    renderer.set_solid(static_pegs | pegs[0])
    render_frame = functools.partial(renderer.draw, renderer.fitted(aspect=width / height), width=width, height=height)

    def update_and_render(step: int) -> kerf.Frame:
        renderer.set_solid(static_pegs | pegs[0].translated((0, 0, step / 10)))
        return render_frame()

    rounds = [
        (measure_median_ms(50, lambda _: render_frame()), measure_median_ms(50, update_and_render))
        for _ in range(ROUND_COUNT)
    ]
    frame_only_ms, update_and_frame_ms = map(min, zip(*rounds, strict=True))
    print_row(
        f"{renderer.device}, {width}x{height}", frame_only_ms, update_and_frame_ms, update_and_frame_ms / frame_only_ms
    )


def measure_views_per_second(renderer: kerf.Renderer, model: Path, samples: int) -> float:
    consume_array: Callable[[object], object] = id
    if renderer.device == "cuda":
        import torch

        consume_array = torch.from_dlpack
    renderer.set_solid(kerf.load_model(model).solid)
    cameras = make_orbit_cameras(renderer.fitted(), 128)
    render_views = functools.partial(renderer.draw_on_device, cameras, width=256, height=256, samples=samples)
    batch_ms = measure_median_ms(5 if renderer.device == "cuda" else 1, lambda _: consume_array(render_views().color))
    return 1000 * len(cameras) / batch_ms


def main(program: Path, *models: Path) -> None:
    renderer = kerf.Renderer("cuda" if kerf.gpu_count() else "cpu")
    median_model = sorted(models, key=lambda model: model.stat().st_size)[len(models) // 2]
    print_header(f"A frame of {median_model.stem}", "C++ ms", "Python ms", "Ratio")
    for size in (256, 256), (3840, 2160):
        print_cpp_comparison_row(renderer, program, median_model, *size)
    print_header("1,000 brushes", "Frame ms", "ms with one brush moved", "Ratio")
    for size in (512, 512), (1920, 1080):
        print_scene_update_row(renderer, *size)
    print_header(f"256x256 views per second, {renderer.device}", "Median model", "Slowest model")
    for name, samples in ("Antialiased", 0), ("One sample", 1):
        rates = [measure_views_per_second(renderer, model, samples) for model in models]
        print_row(name, median(rates), min(rates))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
