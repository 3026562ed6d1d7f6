"""The command with a single input."""

import json
import os

import numpy as np
from PIL import Image

from cli.support import CUBE, RECTANGLE_SVG, SPHERE_MINUS_CUBE, SVG_TEMPLATE, TOP_VIEW_FLAGS, KerfTest


class CommandTest(KerfTest):
    def test_default_image(self):
        self.assertEqual(self.render_source(CUBE), "")
        image = self.read_image()
        self.assertEqual(image.shape, (512, 512, 3))
        self.assertEqual(image[0, 0].tolist(), [255, 255, 229])
        self.assertGreater((image != image[0, 0]).any(axis=2).mean(), 0.3)

    def test_depth_is_the_distance_from_the_eye(self):
        self.render_source(CUBE, *TOP_VIEW_FLAGS, "--imgsize", "61,40", "--depth=depth.npy")
        depth = np.load(self.directory / "depth.npy")
        self.assertEqual((depth.shape, depth.dtype), ((40, 61), np.float32))
        self.assertAlmostEqual(depth[20, 30], 95, places=3)
        self.assertEqual(depth[0, 0], np.inf)

    def test_gimbal_and_eye_target_cameras_agree(self):
        self.render_source(SPHERE_MINUS_CUBE, "--camera=1,2,3,90,0,90,50")
        gimbal_image = self.read_image()
        self.render_source(SPHERE_MINUS_CUBE, "--camera=51,2,3,1,2,3")
        np.testing.assert_array_equal(self.read_image(), gimbal_image)

    def test_drawing_sizes(self):
        for flags, size in [
            ([], (48, 96)),
            (["--width=50"], (25, 50)),
            (["--height", "7"], (7, 14)),
            (["--width=400", "--height=100"], (100, 200)),
            (["--zoom=1.5"], (72, 144)),
            (["--dpi=300"], (48, 300)),
        ]:
            self.assertEqual(self.render_source(RECTANGLE_SVG, *flags, name="rectangle.SVG"), "")
            self.assertEqual(self.read_image().shape, (*size, 4), flags)
        self.assertIn(
            "rectangle.svg", self.render_source(RECTANGLE_SVG, "--zoom=1000", name="rectangle.svg", expected_status=1)
        )
        self.assertIn(
            "only for models",
            self.render_source(RECTANGLE_SVG, "--imgsize=9,9", name="rectangle.svg", expected_status=2),
        )
        self.assertIn("only for drawings", self.render_source(CUBE, "--width=9", expected_status=2))

    def test_drawing_is_transparent_without_a_background(self):
        self.render_source(RECTANGLE_SVG, name="rectangle.svg")
        self.assertEqual(self.read_image()[9, [9, 90]].tolist(), [[0, 170, 0, 102], [0, 0, 0, 0]])
        self.render_source(RECTANGLE_SVG, "--background=white", name="rectangle.svg")
        self.assertEqual(self.read_image()[9, [9, 90]].tolist(), [[153, 221, 153], [255, 255, 255]])

    def test_png_round_trip_is_lossless(self):
        generator = np.random.default_rng(1)
        for width, height in (1, 1), (2, 700), (87, 300), (259, 40), (1031, 260):
            noise = generator.integers(0, 256, (height, width, 3), np.uint8)
            runs = np.repeat(noise[:, ::65], 65, axis=1)[:, :width]
            gradient = (np.indices((height, width, 3)).sum(axis=0) // 2 % 256).astype(np.uint8)
            for pixels in noise, noise // 128 * 255, runs, gradient:
                Image.fromarray(pixels).save(self.directory / "in.png")
                source = SVG_TEMPLATE.format(f'width="{width}" height="{height}"', '<image href="in.png"/>')
                for flags in [], ["--background=red"]:
                    self.render_source(source, *flags, name="image.svg")
                    np.testing.assert_array_equal(self.read_image()[..., :3], pixels)

    def test_backgrounds(self):
        for flag, expected_color in [
            ("--colorscheme=Metallic", [170, 170, 255]),
            ("--background=rebeccapurple", [102, 51, 153]),
            ("--background=#1a2", [17, 170, 34]),
            ("--background=rgb(1, 2, 3)", [1, 2, 3]),
            ("--background=hsl(120 100% 50%)", [0, 255, 0]),
            ("--background=transparent", [0, 0, 0, 0]),
        ]:
            self.render_source(CUBE, flag, "--imgsize=32,32")
            self.assertEqual(self.read_image()[0, 0].tolist(), expected_color, flag)

    def test_transparent_edges_preserve_the_solid_color(self):
        self.render_source("cylinder(r = 15, h = 1, $fn = 50);", *TOP_VIEW_FLAGS, "--background=transparent")
        image = self.read_image().astype(int)
        edge_pixels = image[(image[..., 3] > 0) & (image[..., 3] < 255)]
        self.assertGreater(len(edge_pixels), 500)
        self.assertLessEqual((abs(edge_pixels[:, :3] - image[256, 256, :3]) * edge_pixels[:, 3:] / 255).max(), 1.5)

    def test_png_is_compact_and_independent_of_thread_count(self):
        self.render_source(SPHERE_MINUS_CUBE, "--imgsize=1500,1100", "--threads=1")
        single_thread_png = (self.directory / "out.png").read_bytes()
        self.render_source(SPHERE_MINUS_CUBE, "--imgsize=1500,1100", "--threads=3")
        self.assertEqual((self.directory / "out.png").read_bytes(), single_thread_png)
        Image.fromarray(self.read_image()).save(self.directory / "by-zlib.png")
        self.assertLess(len(single_thread_png), 1.3 * (self.directory / "by-zlib.png").stat().st_size)

    def test_turntable_and_timings(self):
        self.render_source(
            "cube(size = [9, 3, 1], center = true);", "--turntable=4", "--timings=t.json", "--device=cpu"
        )
        frames = [self.read_image(f"out{index:05}.png").astype(int) for index in range(4)]
        self.assertLess(abs(frames[0] - frames[2]).mean(), 0.01)
        self.assertGreater(abs(frames[0] - frames[1]).mean(), 5)
        timings = json.loads((self.directory / "t.json").read_text())
        self.assertEqual((timings["device"], len(timings["frame_ms"])), ("cpu", 4))
        self.assertLessEqual({"load_ms", "encode_ms"}, timings.keys())

    def test_definitions_and_openscad_messages_are_forwarded(self):
        script = "h = 1; label = 0; echo(label); cube([9, 9, h], center = true);"
        flags = ["-D", "h=8", "-D", 'label="$(x); y"', "--depth=depth.npy", *TOP_VIEW_FLAGS]
        self.assertIn('ECHO: "$(x); y"', self.render_source(script, *flags, name="a b.scad"))
        self.assertAlmostEqual(np.load(self.directory / "depth.npy")[256, 256], 96, places=3)

    def test_only_mesh_exports_need_openscad(self):
        (self.directory / "a.scad").write_text(CUBE)
        environment = {"PATH": str(self.directory)}
        self.assertEqual(self.run_kerf("a.scad", "-o", "out.png", "-o", "out.csg", env=environment), "")
        self.assertIn("install", self.run_kerf("a.scad", "-o", "out.stl", expected_status=1, env=environment))

    def test_syntax_error_has_a_location_and_preserves_the_old_output(self):
        (self.directory / "out.png").write_text("old output")
        self.assertRegex(
            self.render_source("group() {\n  cube(size = ]);\n}", expected_status=1), r"^kerf: error: model\.csg:2:15: "
        )
        self.assertEqual((self.directory / "out.png").read_text(), "old output")
        self.assertEqual(sorted(os.listdir(self.directory)), ["model.csg", "out.png"])

    def test_empty_model_gives_a_warning_and_the_background(self):
        for flags in [], TOP_VIEW_FLAGS:
            self.assertRegex(self.render_source(f"difference() {{ {CUBE} {CUBE} }}", *flags), "^kerf: warning: .*empty")
            self.assertTrue((self.read_image() == [255, 255, 229]).all())

    def test_failed_reads_and_writes_exit_1(self):
        self.assertIn("absent.csg", self.run_kerf("absent.csg", "-o", "out.png", expected_status=1))
        (self.directory / "a.csg").write_text(CUBE)
        self.assertIn("absent/out.png", self.run_kerf("a.csg", "-o", "absent/out.png", expected_status=1))
        environment_without_gpu = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
        self.assertIn(
            "CUDA",
            self.run_kerf("a.csg", "-o", "out.png", "--device=cuda", expected_status=1, env=environment_without_gpu),
        )

    def test_usage_error_exits_2(self):
        for flag in "--imgsize=0,5", "--camera=1,2", "--background=nope", "--depth=model.csg", "--samples=99", "--x":
            self.assertIn("kerf: error:", self.render_source(CUBE, flag, expected_status=2))
        self.assertEqual((self.directory / "model.csg").read_text(), CUBE)
