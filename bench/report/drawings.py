"""Compares kerf with other renderers on SVG files."""

import itertools
import json
import os
import random
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from PIL import Image, ImageChops, ImageStat

from report.harness import Argument, JsonRecord, measure_peak_memory_mb, measure_process_ms, run_json_command
from report.tables import print_header, print_row, print_speedup_summary

WIDTH = "2048"


@dataclass
class DrawingBenchmark:
    build_directory: Path
    work_directory: Path
    timeout_seconds: float
    files: list[Path]

    def make_kerf_command(self, file: Path, *flags: str) -> list[Argument]:
        return [self.build_directory / "kerf", file, "-o", self.work_directory / "kerf.png", "--width", WIDTH, *flags]

    def make_peer_commands(self, file: Path, *flags: str) -> tuple[list[Argument], list[Argument]]:
        """Returns the commands for resvg and rsvg-convert."""
        programs, output = self.build_directory / "peers/bin", self.work_directory / "peer.png"
        return [programs / "resvg", *flags, file, output], [programs / "rsvg-convert", *flags, file, "-o", output]

    def measure_frame_ms(self, file: Path, *flags: str) -> float:
        program = self.build_directory / "bench/kerf_drawing_frames"
        return float(run_json_command([program, "--width", WIDTH, *flags, file])[0]["frame_ms"])

    def write_display_lists(self) -> dict[Path, Path]:
        """Writes a display list per file, and returns the paths of those that peers can replay completely."""
        display_lists = {file: self.work_directory / f"{file.stem}.json" for file in self.files}
        for file in self.files:
            self.measure_frame_ms(file, "--frames=1", f"--lists={self.work_directory}")
        return {file: path for file, path in display_lists.items() if not json.loads(path.read_text())["partial"]}

    def measure_replay(self, peer: str, thread_count: int, file: Path, display_list: Path) -> JsonRecord:
        """Returns the times of `peer`, and the mean absolute difference of its 8-bit channels from kerf's."""
        times = run_json_command([sys.executable, "-m", "report.replay", peer, str(thread_count), display_list])[0]
        if times["frame_ms"] is None:
            return times
        measure_process_ms(self.make_kerf_command(file))
        kerf_image, peer_image = (
            Image.open(path).convert("RGBa")
            for path in (self.work_directory / "kerf.png", display_list.with_suffix(f".{peer}.png"))
        )
        return times | {"difference": sum(ImageStat.Stat(ImageChops.difference(kerf_image, peer_image)).mean) / 4}


def print_end_to_end_table(drawings: DrawingBenchmark) -> None:
    speedups = {}
    print_header("Drawing", "kerf ms", "resvg ms", "rsvg-convert ms", "Speedup", "kerf MB", "resvg MB")
    for file in drawings.files:
        resvg, rsvg_convert = drawings.make_peer_commands(file, "--width", WIDTH)
        kerf_ms = measure_process_ms(drawings.make_kerf_command(file), 9) or sys.exit(
            f"kerf failed to render {file.name}"
        )
        peer_times = measure_process_ms(resvg, 3), measure_process_ms(rsvg_convert, 3)
        speedups[file.stem] = min(ms for ms in peer_times if ms) / kerf_ms
        print_row(
            file.stem,
            kerf_ms,
            *peer_times,
            speedups[file.stem],
            measure_peak_memory_mb(drawings.make_kerf_command(file)),
            measure_peak_memory_mb(resvg),
        )
    print_speedup_summary({"the faster of resvg and rsvg-convert": speedups})


def print_native_size_table(drawings: DrawingBenchmark) -> None:
    """Renders each file at its own size, where the start-up time of a process matters."""
    speedups = {}
    print_header("Drawing", "kerf ms", "resvg ms", "rsvg-convert ms")
    for file in drawings.files:
        kerf: list[Argument] = [drawings.build_directory / "kerf", file, "-o", drawings.work_directory / "kerf.png"]
        kerf_ms, *peer_times = (
            measure_process_ms(command, 7, drawings.timeout_seconds)
            for command in (kerf, *drawings.make_peer_commands(file))
        )
        print_row(file.stem, kerf_ms, *peer_times)
        if kerf_ms and any(peer_times):
            speedups[file.stem] = min(filter(None, peer_times)) / kerf_ms
    slower_files = {name: speedup for name, speedup in speedups.items() if speedup < 1}
    print_speedup_summary({"the faster peer": speedups, "files on which a peer is faster": slower_files})


def print_cpu_frame_table(drawings: DrawingBenchmark) -> None:
    core_count = len(os.sched_getaffinity(0))
    groups: dict[str, dict[str, float]] = {
        "one thread": {},
        "one thread, with Blend2D": {},
        f"{core_count} threads": {},
    }
    peers = ("skia", 1), ("thorvg", 1), ("blend2d", 1), ("thorvg", core_count)
    column_names = [f"{peer} ms, threads={thread_count}" for peer, thread_count in peers]
    print_header(
        "Drawing",
        "kerf ms, threads=1",
        f"kerf ms, threads={core_count}",
        *column_names,
        "Python fraction of blend2d",
        "Maximum difference",
    )
    for file, display_list in drawings.write_display_lists().items():
        single_thread_ms, all_threads_ms = (
            drawings.measure_frame_ms(file, f"--threads={thread_count}") for thread_count in (1, core_count)
        )
        results = [drawings.measure_replay(peer, thread_count, file, display_list) for peer, thread_count in peers]
        skia_ms, thorvg_ms, blend2d_ms, threaded_thorvg_ms = (
            result["frame_ms"] and result["frame_ms"] - result["overhead_ms"] for result in results
        )
        python_fraction = blend2d_ms and results[2]["overhead_ms"] / results[2]["frame_ms"]
        print_row(
            file.stem,
            single_thread_ms,
            all_threads_ms,
            skia_ms,
            thorvg_ms,
            blend2d_ms,
            threaded_thorvg_ms,
            python_fraction,
            max(result.get("difference", 0) for result in results),
        )
        best_peer_ms = min(skia_ms, thorvg_ms, blend2d_ms or skia_ms)
        for speedups, speedup in zip(
            groups.values(),
            (
                min(skia_ms, thorvg_ms) / single_thread_ms,
                best_peer_ms / single_thread_ms,
                min(best_peer_ms, threaded_thorvg_ms) / all_threads_ms,
            ),
            strict=True,
        ):
            speedups[file.stem] = speedup
    print_speedup_summary(groups)


def print_gpu_frame_table(drawings: DrawingBenchmark) -> None:
    if not measure_process_ms(drawings.make_kerf_command(drawings.files[0], "--device=cuda")):
        print("\nSkipped: kerf finds no GPU.")
        return
    groups: dict[str, dict[str, float]] = {"both with readback": {}, "Vello minus an empty frame": {}}
    print_header("Drawing", "kerf ms", "kerf ms with readback", "Vello ms", "Vello empty frame ms", "Difference")
    for file, display_list in drawings.write_display_lists().items():
        kerf_ms = drawings.measure_frame_ms(file, "--cuda")
        readback_ms = drawings.measure_frame_ms(file, "--cuda", "--read")
        vello = drawings.measure_replay("vello", 1, file, display_list)
        print_row(file.stem, kerf_ms, readback_ms, vello["frame_ms"], vello["overhead_ms"], vello["difference"])
        groups["both with readback"][file.stem] = vello["frame_ms"] / readback_ms
        if vello["frame_ms"] > vello["overhead_ms"]:
            groups["Vello minus an empty frame"][file.stem] = (vello["frame_ms"] - vello["overhead_ms"]) / kerf_ms
    print_speedup_summary(groups)


def print_marker_table(drawings: DrawingBenchmark) -> None:
    """Measures generated scatter plots in the form that matplotlib writes."""
    print_header("Markers", "ms", "MB")
    for marker_count in 200_000, 2_000_000:
        generator = random.Random(1)
        file = drawings.work_directory / "scatter.svg"
        with file.open("w") as stream:
            stream.write(
                '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 540"><defs><circle id="m" r="1"/></defs>'
            )
            for index in range(marker_count):
                position = f'x="{generator.gauss(360, 90):.6f}" y="{generator.gauss(270, 60):.6f}"'
                style = f"fill: #{index * 4 // marker_count * 3}8c; fill-opacity: 0.35"
                stream.write(f'<use href="#m" {position} style="{style}"/>\n')
            stream.write("</svg>")
        print_row(
            str(marker_count),
            measure_process_ms(drawings.make_kerf_command(file), 5),
            measure_peak_memory_mb(drawings.make_kerf_command(file)),
        )


def print_icon_table(drawings: DrawingBenchmark) -> None:
    """Renders 1,000 Adwaita icons, some repeated, at 256x256. Each run writes to an empty directory."""
    icon_directory, output_directory = drawings.work_directory / "icons", drawings.work_directory / "out"
    icon_directory.mkdir()
    originals = itertools.cycle(sorted(Path("/usr/share/icons/Adwaita").rglob("*.svg")))
    files = [shutil.copyfile(next(originals), icon_directory / f"{index}.svg") for index in range(1000)]

    def measure_commands_ms(commands: list[list[Argument]]) -> float:
        output_directory.mkdir()
        start = time.perf_counter()
        for command in commands:
            subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
        elapsed_ms = 1000 * (time.perf_counter() - start)
        shutil.rmtree(output_directory)
        return elapsed_ms

    resvg = drawings.build_directory / "peers/bin/resvg"
    kerf_ms = median(
        measure_commands_ms(
            [[drawings.build_directory / "kerf", *files, "-o", output_directory / "{stem}.png", "--size=256"]]
        )
        for _ in range(9)
    )
    resvg_ms = median(
        measure_commands_ms(
            [[resvg, "-w", "256", "-h", "256", file, output_directory / f"{file.stem}.png"] for file in files]
        )
        for _ in range(3)
    )
    print_header("Job", "kerf ms", "ms with one resvg process per file", "Speedup")
    print_row("1,000 icons", kerf_ms, resvg_ms, resvg_ms / kerf_ms)
