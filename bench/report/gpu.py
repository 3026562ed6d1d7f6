"""Tables that require a GPU."""

import functools
from collections.abc import Callable
from statistics import median

from report import frames
from report.harness import ModelBenchmark, measure_process_ms, run_json_command
from report.tables import print_header, print_row

GPU_4K_FLAGS = "--cuda", "--width=3840", "--height=2160"


def requires_gpu(print_table: Callable[[ModelBenchmark], None]) -> Callable[[ModelBenchmark], None]:
    @functools.wraps(print_table)
    def print_or_skip(benchmark: ModelBenchmark) -> None:
        if measure_process_ms(benchmark.make_kerf_command(benchmark.real_models[0], "--device=cuda")):
            print_table(benchmark)
        else:
            print("\nSkipped: kerf finds no GPU.")

    return print_or_skip


@requires_gpu
def print_frame_and_lower_bound_tables(benchmark: ModelBenchmark) -> None:
    print_header("3840x2160", "Median ms", "Slowest models, ms")
    for name, models in ("Real", benchmark.real_models), ("Stress", benchmark.stress_models):
        if times := sorted(zip(benchmark.measure_frame_ms(models, *GPU_4K_FLAGS), models, strict=True), reverse=True):
            print_row(
                name, median(ms for ms, _ in times), ", ".join(f"{model.stem} {ms:.2f}" for ms, model in times[:9])
            )
    print_header("GPU work", "ms")
    for record in run_json_command([benchmark.build_directory / "bench/kerf_gpu_floors"]):
        print_row(record["work"], record["ms"])


@requires_gpu
def print_ablation_table(benchmark: ModelBenchmark) -> None:
    frames.print_ablation_table(benchmark, *GPU_4K_FLAGS)


@requires_gpu
def print_device_selection_table(benchmark: ModelBenchmark) -> None:
    devices = "auto", "cpu", "cuda"
    turntable_flags = "--imgsize=3840,2160", "--turntable=240"
    print_header("Job", *(f"{device} ms" for device in devices))
    for model in benchmark.real_models[0], *benchmark.stress_models[:2]:
        for name, flags, run_count in ("one small image", (), 3), ("240 frames at 4K", turntable_flags, 1):
            print_row(
                f"{model.stem}, {name}",
                *(
                    benchmark.measure_image_ms(model, f"--device={device}", *flags, run_count=run_count)
                    for device in devices
                ),
            )
