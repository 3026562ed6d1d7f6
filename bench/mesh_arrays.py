"""Compares the Python package with Embree on a large mesh in NumPy arrays: mesh_arrays.py EMBREE_ORBIT MESH.stl"""

import sys
import time
from pathlib import Path
from statistics import median

import numpy
from numpy.typing import NDArray

import kerf
from report.harness import run_json_command
from report.tables import print_header, print_row

GRID_SIZE = 810
IMAGE_SIZE = 256
FRAME_COUNT = 24
CAMERA_DISTANCE = 22

Mesh = tuple[NDArray[numpy.float64], NDArray[numpy.int64]]


def make_rippled_torus() -> Mesh:
    angles = numpy.linspace(0, 2 * numpy.pi, GRID_SIZE, endpoint=False)
    major_angle, minor_angle = numpy.meshgrid(angles, angles)
    minor_radius = 1 + 0.1 * numpy.sin(9 * major_angle) * numpy.cos(7 * minor_angle)
    axis_distance = 3 + minor_radius * numpy.cos(minor_angle)
    x, y = axis_distance * numpy.cos(major_angle), axis_distance * numpy.sin(major_angle)
    indices = numpy.arange(GRID_SIZE**2).reshape(GRID_SIZE, GRID_SIZE)
    a, b, c, d = (numpy.roll(indices, shift, (0, 1)) for shift in ((0, 0), (0, -1), (-1, -1), (-1, 0)))
    return (
        numpy.stack([x, y, minor_radius * numpy.sin(minor_angle)], -1).reshape(-1, 3),
        numpy.concatenate([numpy.stack([a, b, c], -1), numpy.stack([a, c, d], -1)]).reshape(-1, 3),
    )


def write_stl(mesh: Mesh, path: Path) -> None:
    vertices, triangles = mesh
    records = numpy.zeros(len(triangles), [("normal", "<3f4"), ("corners", "<(3,3)f4"), ("attributes", "<u2")])
    records["corners"] = vertices[triangles]
    path.write_bytes(bytes(80) + len(triangles).to_bytes(4, "little") + records.tobytes())


def measure_kerf_ms(mesh: Mesh) -> tuple[float, float]:
    """Returns the time from the arrays to the first depth map, and the median time of a later one."""
    renderer = kerf.Renderer("cpu")
    times = []
    for step in range(FRAME_COUNT + 1):
        camera = kerf.Camera((0, 0, 0), (55, 0, 25 + 360 * step / FRAME_COUNT), CAMERA_DISTANCE)
        start = time.perf_counter()
        if step == 0:
            kerf.draw(mesh, camera, renderer=renderer, width=IMAGE_SIZE, height=IMAGE_SIZE, samples=1, depth=True)
        else:
            renderer.draw(camera, width=IMAGE_SIZE, height=IMAGE_SIZE, samples=1, depth=True)
        times.append(1000 * (time.perf_counter() - start))
    return times[0], median(times[1:])


def measure_embree_ms(program: Path, stl_path: Path) -> tuple[float, float]:
    arguments = map(str, [IMAGE_SIZE, IMAGE_SIZE, FRAME_COUNT, 0, 0, 0, CAMERA_DISTANCE])
    times = run_json_command([program, stl_path, *arguments])[0]
    return times["build_ms"] + times["frame_ms"], times["frame_ms"]


def main(embree_program: Path, stl_path: Path) -> None:
    mesh = make_rippled_torus()
    write_stl(mesh, stl_path)
    rounds = [(*measure_kerf_ms(mesh), *measure_embree_ms(embree_program, stl_path)) for _ in range(5)]
    kerf_first_ms, kerf_later_ms, embree_first_ms, embree_later_ms = map(median, zip(*rounds, strict=True))
    print_header(f"{len(mesh[1]):,} triangles, {IMAGE_SIZE}x{IMAGE_SIZE} depth map", "kerf ms", "Embree ms")
    print_row("First frame", kerf_first_ms, embree_first_ms)
    print_row("Later frame", kerf_later_ms, embree_later_ms)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
