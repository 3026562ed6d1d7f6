"""Measures how time and memory scale with a model's primitive count."""

import subprocess

from report.growth_models import write_growth_models
from report.harness import FULL_HD_FLAG, ModelBenchmark, measure_peak_memory_mb
from report.tables import print_header, print_row

SCALES = 1, 10, 100


def print_scaling_table(benchmark: ModelBenchmark) -> None:
    directories = [benchmark.work_directory / f"scale-{scale}" for scale in SCALES]
    for scale, directory in zip(SCALES, directories, strict=True):
        write_growth_models(directory, scale)
        if benchmark.generator:
            subprocess.run([benchmark.generator, directory, "--scale", str(scale)], check=True)
    print_header("Model", *(f"{unit} at {scale}x" for unit in ("ms", "MB") for scale in SCALES))
    for name in sorted(model.name for model in directories[0].iterdir()):
        times, peak_memory_mb = [], []
        for directory in directories:
            model = directory / name
            run_count = 3 if directory != directories[-1] else 1
            peak_memory_mb.append(measure_peak_memory_mb(benchmark.make_kerf_command(model, FULL_HD_FLAG)))
            times.append(benchmark.measure_image_ms(model, FULL_HD_FLAG, run_count=run_count))
        print_row(name.partition(".")[0], *times, *peak_memory_mb)
