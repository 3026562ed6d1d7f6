"""The entry point of bench/run."""

import argparse
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from report import cliffs, drawings, end_to_end, features, frames, gpu, scaling, scripts
from report.harness import ModelBenchmark

Inputs = TypeVar("Inputs")

MODEL_TABLES = {
    "pictures": end_to_end.print_peer_table,
    "frames": frames.print_embree_table,
    "ideas": frames.print_ablation_table,
    "threads": frames.print_thread_table,
    "growth": scaling.print_scaling_table,
    "sizes": end_to_end.print_png_size_table,
    "features": features.print_feature_tables,
    "python": frames.print_python_tables,
    "gpu": gpu.print_frame_and_lower_bound_tables,
    "gpu-ideas": gpu.print_ablation_table,
    "auto": gpu.print_device_selection_table,
}
SCRIPT_TABLES = {"previews": scripts.print_preview_table, "evaluation": scripts.print_evaluation_table}
DRAWING_TABLES = {
    "svg": drawings.print_end_to_end_table,
    "svg-native": drawings.print_native_size_table,
    "svg-frames": drawings.print_cpu_frame_table,
    "svg-gpu": drawings.print_gpu_frame_table,
    "icons": drawings.print_icon_table,
    "markers": drawings.print_marker_table,
}


def print_tables(
    tables: Mapping[str, Callable[[Inputs], None]], inputs: Inputs, selected_names: list[str] | None
) -> None:
    for name, print_table in tables.items():
        if not selected_names or name in selected_names:
            print(f"\n## {name}", flush=True)
            print_table(inputs)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description="Benchmarks kerf against other renderers.")
    parser.add_argument("directory", type=Path, help="contains SVG, .scad or .csg files, or real/, stress/ and meshes/")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--only",
        nargs="+",
        choices=[*MODEL_TABLES, *SCRIPT_TABLES, *DRAWING_TABLES, "cliffs"],
        help="the tables to print",
    )
    parser.add_argument("--timeout", type=float, default=20, help="another renderer's time limit per image, in seconds")
    parser.add_argument("--imgsize", default="512,512", help="the image size of a model in the cliffs table")
    parser.add_argument("--generator", type=Path, help="a program that takes DIRECTORY --scale N and writes .csg files")
    args = parser.parse_args()
    build_directory = args.build.resolve()
    with tempfile.TemporaryDirectory() as work_directory_name:
        work_directory = Path(work_directory_name)
        if args.only == ["cliffs"]:
            cliffs.print_cliff_tables(
                cliffs.CliffBenchmark(build_directory, work_directory, args.timeout, args.imgsize), args.directory
            )
        elif files := sorted(args.directory.glob("*.svg*")):
            print_tables(
                DRAWING_TABLES,
                drawings.DrawingBenchmark(build_directory, work_directory, args.timeout, files),
                args.only,
            )
        elif files := sorted(args.directory.glob("*.scad")):
            print_tables(
                SCRIPT_TABLES, scripts.ScriptBenchmark(build_directory, work_directory, args.timeout, files), args.only
            )
        else:
            benchmark = ModelBenchmark.from_directory(
                args.directory, build_directory, work_directory, args.timeout, args.generator
            )
            print_tables(MODEL_TABLES, benchmark, args.only)


if __name__ == "__main__":
    main()
