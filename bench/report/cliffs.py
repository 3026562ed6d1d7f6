"""Measures single inputs of any format, each of which stands for a kind of file that is hard to render quickly."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from report.end_to_end import run_x_server
from report.harness import (
    Argument,
    make_python_command,
    measure_peak_memory_mb,
    measure_process_ms,
    measure_reported_ms,
)
from report.tables import print_header, print_row

INPUT_SUFFIXES = {".scad", ".svg", ".3mf", ".stl", ".ply", ".glb"}

ICON = """<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24">
<path d="M12 2a10 10 0 1 0 0 20 10 10 0 0 0 0-20zm-2 15-5-5 1.4-1.4 3.6 3.6 7.6-7.6L19 8z"/></svg>
"""

# Arguments: input file, output file, timing file, and optionally the width and the height.
PYTHON_PROGRAM = """import pathlib, sys, time, kerf
size = dict(zip(("width", "height"), map(int, sys.argv[4:])))
start = time.perf_counter()
kerf.draw(pathlib.Path(sys.argv[1]), **size).save(sys.argv[2])
pathlib.Path(sys.argv[3]).write_text(str(1000 * (time.perf_counter() - start)))
"""


def write_generated_inputs(directory: Path) -> list[Path]:
    """Writes a 24-pixel icon and a 12-megapixel lithophane."""
    icon, lithophane = directory / "icon-24.svg", directory / "lithophane.scad"
    icon.write_text(ICON)
    Image.effect_noise((500, 375), 60).resize((4000, 3000), Image.Resampling.BICUBIC).save(directory / "photo.png")
    lithophane.write_text('resize([120, 90, 3]) surface("photo.png");\n')
    return [icon, lithophane]


@dataclass
class CliffBenchmark:
    build_directory: Path
    work_directory: Path
    timeout_seconds: float
    model_image_size: str  # As in --imgsize. A drawing has its own size.


def print_cliff_row(cliffs: CliffBenchmark, file: Path) -> None:
    """A run that is stopped shows the length of the timeout."""
    output, timing_file = cliffs.work_directory / "out.png", cliffs.work_directory / "python_ms.txt"
    size = [] if file.suffix == ".svg" else cliffs.model_image_size.split(",")
    arguments: list[Argument] = [file, "-o", output, *(["--imgsize=" + ",".join(size)] if size else [])]
    peer_commands: dict[str, list[Argument]] = {
        ".svg": [cliffs.build_directory / "peers/bin/resvg", file, output],
        ".scad": ["openscad", *arguments],
    }
    command = [cliffs.build_directory / "kerf", *arguments]
    first_ms = measure_process_ms(command, 1, cliffs.timeout_seconds)
    if first_ms is None or first_ms >= 1000 * cliffs.timeout_seconds:
        print_row(file.name, first_ms, None, None, None)
        return
    run_count = 101 if first_ms < 10 else 3
    peer_command = peer_commands.get(file.suffix)
    python_command = make_python_command(cliffs.build_directory, "-c", PYTHON_PROGRAM, file, output, timing_file, *size)
    print_row(
        file.name,
        measure_process_ms(command, run_count),
        measure_peak_memory_mb(command),
        measure_reported_ms(python_command, timing_file, cliffs.timeout_seconds),
        measure_process_ms(peer_command, run_count, cliffs.timeout_seconds) if peer_command else None,
    )


def print_cliff_tables(cliffs: CliffBenchmark, input_directory: Path) -> None:
    files = sorted(file for file in input_directory.iterdir() if file.suffix in INPUT_SUFFIXES)
    print_header("Input", "Command ms", "Command MB", "Python ms", "OpenSCAD preview or resvg ms")
    with run_x_server():
        for file in files + write_generated_inputs(cliffs.work_directory):
            print_cliff_row(cliffs, file)
    script = Path(__file__).parents[1] / "mesh_arrays.py"
    embree_program = cliffs.build_directory / "embree/embree_orbit"
    subprocess.run(
        make_python_command(cliffs.build_directory, script, embree_program, cliffs.work_directory / "mesh.stl"),
        check=True,
    )
