"""Measures the cost of each rendering option through the command, on each device."""

import json
import subprocess
from statistics import median

from report.harness import FULL_HD_FLAG, ModelBenchmark, measure_process_ms
from report.tables import print_header, print_row

FRAME_OPTIONS = [
    [],
    ["--background=transparent"],
    ["--section=y"],
    ["--smooth"],
    ["--view=axes,scales"],
    ["--view=edges"],
    ["--look=studio"],
    ["--look=heat"],
    ["--depth=d.npy", "--normals=n.npy", "--ids=i.npy"],
    ["--sheet=front,top,right,diagonal"],
]
END_TO_END_CASES = [
    ("36 frames to a GIF", "gif", "--turntable=36"),
    ("36 frames to an APNG", "apng", "--turntable=36"),
    ("One 16384x16384 image", "png", "--size=16384"),
]


def print_feature_tables(benchmark: ModelBenchmark) -> None:
    """Measures two real models: the one with the median file size, and the largest."""
    models_by_size = sorted(benchmark.real_models, key=lambda model: model.stat().st_size)
    devices = [
        device
        for device in ("cpu", "cuda")
        if measure_process_ms(benchmark.make_kerf_command(models_by_size[0], f"--device={device}"))
    ]
    cases = [
        (model, f"--device={device}")
        for device in devices
        for model in (models_by_size[len(models_by_size) // 2], models_by_size[-1])
    ]
    column_names = [f"{model.stem}, {device}" for model, device in cases]
    timings_file = benchmark.work_directory / "timings.json"

    print_header("ms per frame", *column_names)
    for options in FRAME_OPTIONS:
        times = []
        for model, device in cases:
            command = benchmark.make_kerf_command(
                model, device, FULL_HD_FLAG, "--turntable=7", f"--timings={timings_file}", *options
            )
            subprocess.run(command, cwd=benchmark.work_directory, check=True, stderr=subprocess.DEVNULL)
            times.append(median(json.loads(timings_file.read_text())["frame_ms"]))
        print_row(" ".join(options) or "Default options", *times)
    print_header("ms per process", *column_names)
    for name, extension, option in END_TO_END_CASES:
        output = benchmark.work_directory / f"job.{extension}"
        print_row(
            name,
            *(
                measure_process_ms([benchmark.build_directory / "kerf", model, "-o", output, option, device], 3)
                for model, device in cases
            ),
        )
