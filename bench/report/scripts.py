"""Compares kerf with other OpenSCAD evaluators, from a .scad file to an image or to its echo output."""

import sys
from dataclasses import dataclass
from pathlib import Path

from report.end_to_end import run_x_server
from report.harness import FULL_HD_FLAG, Argument, measure_process_ms, measure_reported_ms
from report.tables import print_header, print_row, print_speedup_summary


@dataclass
class ScriptBenchmark:
    build_directory: Path
    work_directory: Path
    timeout_seconds: float
    files: list[Path]

    def measure_kerf_and_openscad_ms(self, file: Path, output_name: str) -> tuple[float | None, float | None]:
        arguments: list[Argument] = [file, "-o", self.work_directory / output_name, FULL_HD_FLAG]
        return (
            measure_process_ms([self.build_directory / "kerf", *arguments], 3, self.timeout_seconds),
            measure_process_ms(["openscad", *arguments], 1, self.timeout_seconds),
        )

    def measure_peer_evaluation_ms(self, file: Path) -> float | None:
        """Returns the time of `openscad-cpp-evaluator` without Python's start-up, or None if it fails."""
        timing_file = self.work_directory / "evaluation_ms.txt"
        command: list[Argument] = [sys.executable, "-m", "report.peer_evaluator", file, timing_file]
        return measure_reported_ms(command, timing_file, self.timeout_seconds)


def print_preview_table(scripts: ScriptBenchmark) -> None:
    speedups = {}
    print_header("Script", "kerf ms", "OpenSCAD preview ms")
    with run_x_server():
        for file in scripts.files:
            kerf_ms, preview_ms = scripts.measure_kerf_and_openscad_ms(file, "out.png")
            print_row(file.stem, kerf_ms, preview_ms)
            if kerf_ms and preview_ms:
                speedups[file.stem] = preview_ms / kerf_ms
    print_speedup_summary({"preview": speedups})


def print_evaluation_table(scripts: ScriptBenchmark) -> None:
    groups: dict[str, dict[str, float]] = {"OpenSCAD": {}, "openscad-cpp-evaluator": {}}
    print_header("Script", "kerf ms", *(f"{peer} ms" for peer in groups))
    for file in scripts.files:
        kerf_ms, openscad_ms = scripts.measure_kerf_and_openscad_ms(file, "out.echo")
        peer_times = openscad_ms, scripts.measure_peer_evaluation_ms(file)
        print_row(file.stem, kerf_ms, *peer_times)
        for speedups, peer_ms in zip(groups.values(), peer_times, strict=True):
            if kerf_ms and peer_ms:
                speedups[file.stem] = peer_ms / kerf_ms
    print_speedup_summary(groups)
