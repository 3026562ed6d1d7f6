"""Named views, contact sheets, animations, and images that are rendered in bands."""

import resource

import numpy as np
from PIL import Image, ImageSequence

from cli.support import CUBE, SPHERE_MINUS_CUBE, SVG_TEMPLATE, KerfTest

# The normal and the color of each side of COLORED_CUBE, by view name.
SIDES = {
    "right": ([1, 0, 0], [1, 0, 0]),
    "left": ([-1, 0, 0], [0, 1, 1]),
    "back": ([0, 1, 0], [0, 1, 0]),
    "front": ([0, -1, 0], [1, 0, 1]),
    "top": ([0, 0, 1], [0, 0, 1]),
    "bottom": ([0, 0, -1], [1, 1, 0]),
}
COLORED_CUBE = CUBE + "".join(
    f"color({color}) multmatrix([[1, 0, 0, {4 * x}], [0, 1, 0, {4 * y}], [0, 0, 1, {4 * z}]]) cube(4, true);"
    for (x, y, z), color in SIDES.values()
)


class OutputsTest(KerfTest):
    def read_frames(self, name):
        with Image.open(self.directory / name) as image:
            return [(np.asarray(frame.convert("RGBA")), frame.info) for frame in ImageSequence.Iterator(image)]

    def test_named_view_shows_its_side(self):
        for name, (_, color) in SIDES.items():
            self.render_source(COLORED_CUBE, f"--camera={name}", "--size=64")
            self.assertEqual(list(self.read_image()[32, 32] > 0), color, name)
        self.assertIn("diagonal", self.render_source(COLORED_CUBE, "--camera=above", expected_status=2))

    def test_named_view_overrides_the_script_camera(self):
        self.render_source(
            "$vpr = [0, 0, 0]; $vpd = 5000; color([1, 0, 0]) cube(9);", "--camera=front", name="model.scad"
        )
        self.assertGreater((self.read_image()[..., 1] == 0).mean(), 0.2)

    def test_sheet_matches_single_views_except_for_labels(self):
        names = ["front", "top", "right", "diagonal"]
        for background in ["white", "#00f8"]:
            self.render_source(
                COLORED_CUBE, "--sheet=" + ",".join(names), "--imgsize=400,300", f"--background={background}"
            )
            sheet = self.read_image().astype(int)
            for index, name in enumerate(names):
                self.render_source(COLORED_CUBE, f"--camera={name}", "--imgsize=200,150", f"--background={background}")
                cell = sheet[index // 2 * 150 :, index % 2 * 200 :][:149, :199]
                difference_mask = np.abs(cell - self.read_image()[:149, :199]).max(axis=2) > 1
                self.assertGreater(difference_mask[:22, :60].sum(), 20, name)
                self.assertEqual(difference_mask[22:].sum(), 0, name)
        self.render_source(COLORED_CUBE, "--sheet=all")
        self.render_source(COLORED_CUBE, "--sheet=front,rear", expected_status=2)
        self.render_source(COLORED_CUBE, "--sheet=all", "--size=1", expected_status=1)

    def test_animation_matches_the_numbered_frames(self):
        for background in ["white", "transparent"]:
            outputs = ["-o", "spin.apng", "-o", "spin.gif"]
            self.render_source(
                COLORED_CUBE + SPHERE_MINUS_CUBE,
                *outputs,
                "--turntable=5",
                "--fps=10",
                "--size=120",
                f"--background={background}",
            )
            lossless, indexed = self.read_frames("spin.apng"), self.read_frames("spin.gif")
            self.assertEqual((len(lossless), len(indexed)), (5, 5))
            for index in range(5):
                single_frame = self.read_frames(f"out{index:05}.png")[0][0]
                np.testing.assert_array_equal(lossless[index][0], single_frame)
                self.assertEqual((lossless[index][1]["duration"], indexed[index][1]["duration"]), (100, 100))
                opaque_mask = single_frame[..., 3] >= 128
                np.testing.assert_array_equal(indexed[index][0][..., 3] > 0, opaque_mask)
                self.assertLess(np.abs(indexed[index][0].astype(int) - single_frame)[opaque_mask][:, :3].mean(), 1)
            self.assertEqual((lossless[0][1]["loop"], indexed[0][1]["loop"]), (0, 0))

    def test_failed_animation_leaves_no_file(self):
        (self.directory / "model.scad").write_text("assert($t < 0.5); cube(1);")
        self.run_kerf("model.scad", "-o", "spin.gif", "--animate=4", expected_status=1)
        self.assertEqual([file.name for file in self.directory.iterdir()], ["model.scad"])

    def test_banded_image_is_complete_and_uses_bounded_memory(self):
        Image.MAX_IMAGE_PIXELS = None
        self.render_source(
            CUBE, "--camera=0,0,0,0,0,45,40", "--projection=o", "--imgsize=4200,4200", "--depth=depth.npy"
        )
        pixels_per_unit = 4200 / (80 * np.tan(np.radians(11.25)))
        center_distance = np.abs(np.arange(4200) - 2099.5)
        edge_distance = (center_distance[:, None] + center_distance) - 5 * 2**0.5 * pixels_per_unit
        far_from_edge = np.abs(edge_distance) > 2
        np.testing.assert_array_equal(
            (self.read_image()[..., 2] == 0xE5)[far_from_edge], edge_distance[far_from_edge] > 0
        )
        np.testing.assert_array_equal(
            np.isinf(np.load(self.directory / "depth.npy"))[far_from_edge], edge_distance[far_from_edge] > 0
        )

        (self.directory / "disc.svg").write_text(
            SVG_TEMPLATE.format('viewBox="0 0 2 2"', '<circle cx="1" cy="1" r="1"/>')
        )
        for name in ["model.csg", "disc.svg"]:
            self.run_kerf(name, "-o", "/dev/null", "--size=20000")
        full_image_bytes = 4 * 20000**2
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024, full_image_bytes / 2)
