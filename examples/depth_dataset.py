"""Saves depth and normal images of random brackets from random directions: depth_dataset.py OUTPUT_DIRECTORY"""

import sys
from pathlib import Path

import numpy as np

import kerf
from kerf import Solid

PART_COUNT, VIEW_COUNT, IMAGE_SIZE = 10, 24, 128


def make_bracket(random: np.random.Generator) -> Solid:
    length, width, height = random.uniform(20, 60, 3)
    body = Solid.cube((length, width, 4)) | Solid.cube((4, width, height))
    hole = Solid.cylinder(4, random.uniform(1.5, 3))
    return body - Solid.union_of([hole.translated((x, width / 2, 0)) for x in np.arange(10, length - 4, 8)])


def main(output_directory: Path) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    renderer = kerf.Renderer()
    for part_index in range(PART_COUNT):
        renderer.set_solid(make_bracket(random))
        # The arccosine of a uniform variable distributes the cameras uniformly over a sphere.
        polar_angles = np.degrees(np.arccos(random.uniform(-1, 1, VIEW_COUNT)))
        cameras = [renderer.fitted(kerf.Camera(rotation=(angle, 0, random.uniform(0, 360)))) for angle in polar_angles]
        frames = renderer.draw(cameras, width=IMAGE_SIZE, height=IMAGE_SIZE, samples=1, depth=True, normals=True)
        np.savez(
            output_directory / f"{part_index:03}.npz",
            depth=frames.depth,
            normals=frames.normals,
            intrinsics=cameras[0].compute_intrinsics(IMAGE_SIZE, IMAGE_SIZE),
            extrinsics=[camera.compute_extrinsics() for camera in cameras],
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
