"""Calls kerf as documentation builders, thumbnailers and CAD assistants call OpenSCAD."""

import json
import os
import shutil
import subprocess

import numpy as np
from PIL import Image

from cli.support import CUBE, TOP_VIEW_FLAGS, KerfTest

PART = "difference() { cube([30, 20, 10], center = true); translate([5, 0, 3]) sphere(9); }"
SCHEMES = ["Cornfield", "Metallic", "Sunset", "Starnight", "BeforeDawn", "Nature", "DeepOcean", "Solarized", "Tomorrow"]


class DropInTest(KerfTest):
    def test_library_build_with_dependency_file(self):
        (self.directory / "my lib.scad").write_text("side = 9;")
        source = 'include <my lib.scad>\necho("BOM", $bom); cube(side);'
        flags = "--imgsize=64,64", "--colorscheme=Nature", "--projection=p", "-d", "out.d", "--hardwarnings", "-D$bom=2"
        self.assertEqual(self.render_source(source, *flags, name="a.scad"), 'ECHO: "BOM", 2\n')
        rule = (self.directory / "out.d").read_text()
        self.assertTrue(rule.startswith("out.png:"))
        self.assertIn("my\\ lib.scad", rule)
        self.assertIn("a.scad", rule)

    def test_modes_take_an_optional_value(self):
        for flags, preview in [
            (["--render", ""], "false"),
            (["--render=force"], "false"),
            (["--preview", "throwntogether"], "true"),
            (["--render", "--preview", ""], "true"),
            (["--csglimit", "9", "--render"], "false"),
        ]:
            (self.directory / "a.scad").write_text("echo($preview); cube();")
            self.assertEqual(self.run_kerf("-o", "out.png", *flags, "a.scad"), f"ECHO: {preview}\n")

    def test_failures_write_no_image(self):
        for source, flags in [
            ("assert(false); cube();", []),
            ("cube(unknown);", ["--hardwarnings"]),
            ("cube(", ["-q"]),
        ]:
            self.assertRegex(
                self.render_source(source, *flags, name="a.scad", expected_status=1), "(?m)^(ERROR|WARNING): "
            )
            self.assertFalse((self.directory / "out.png").exists())
        self.assertEqual(self.render_source("echo(1); cube(unknown);", "--quiet", name="a.scad"), "")

    def test_script_camera_applies_without_camera_option(self):
        for assignments, camera in [
            ("$vpr = [10, 20, 30];", "0,0,0,10,20,30,140"),
            ("$vpr = [0, 0, 0]; $vpt = [1, 2, 3];", "1,2,3,0,0,0,140"),
            ("$vpd = 500;", "0,0,0,55,0,25,500"),
        ]:
            self.render_source(assignments + PART, "--imgsize=99,99", name="a.scad")
            from_script = self.read_image()
            self.assertEqual(
                self.render_source("$vpd = 9;" + PART, "--imgsize=99,99", "--camera", camera, name="a.scad"), ""
            )
            np.testing.assert_array_equal(from_script, self.read_image())

    def test_animation_time_applies_to_top_level_assignments(self):
        self.render_source(
            f"x = 8 * $t; $vpr = [0, 0, 360 * $t]; translate([x, 0]) {PART}", "--animate", "4", name="a.scad"
        )
        self.render_source(f"translate([2, 0]) {PART}", "--camera=0,0,0,0,0,90,140", name="a.scad")
        np.testing.assert_array_equal(self.read_image("out00001.png"), self.read_image())
        self.assertEqual(len(list(self.directory.glob("out0*.png"))), 4)

    def test_parameter_sets_and_statements(self):
        parameter_sets = {"fileFormatVersion": "1", "parameterSets": {"big": {"side": "7"}}}
        (self.directory / "sets.json").write_text(json.dumps(parameter_sets))
        source = "side = 1;\necho(side); cube(side);"
        self.assertEqual(self.render_source(source, "-p", "sets.json", "-P", "big", name="a.scad"), "ECHO: 7\n")
        self.assertEqual(self.run_kerf("/dev/null", "-D", "cube(3);", "-o", "out.png"), "")

    def test_standard_streams(self):
        command = [os.environ["KERF"], "--export-format", "png", "-o", "-", "-"]
        png = subprocess.run(command, input=PART.encode(), capture_output=True, check=True).stdout
        self.render_source(PART, name="a.scad")
        self.assertEqual(png, (self.directory / "out.png").read_bytes())

    def test_other_outputs_go_to_openscad_through_a_symlink_or_wrapper(self):
        (self.directory / "a.scad").write_text("echo(5); cube();")
        link, wrapper = (self.directory / name / "openscad" for name in ("link", "wrapper"))
        for program in link, wrapper:
            program.parent.mkdir()
        link.symlink_to(os.environ["KERF"])
        wrapper.write_text('#!/bin/sh\nexec "$KERF" "$@"\n')
        wrapper.chmod(0o755)
        environment = os.environ | {"PATH": f"{link.parent}:{wrapper.parent}:{os.environ['PATH']}"}
        subprocess.run(
            ["openscad", "-o", "a.off", "a.scad", "-oa.png"],
            cwd=self.directory,
            env=environment,
            check=True,
            capture_output=True,
        )
        self.assertTrue((self.directory / "a.off").read_text().startswith("OFF"))
        self.assertEqual(self.read_image("a.png").shape, (512, 512, 3))
        self.assertIn(
            b"OpenSCAD version", subprocess.run([link, "--version"], env=environment, capture_output=True).stderr
        )
        environment["PATH"] = f"{link.parent}:{wrapper.parent}"
        self.assertIn(
            "apt install openscad", self.run_kerf("a.scad", "-o", "b.stl", env=environment, expected_status=1)
        )

    def test_only_opaque_solids_occlude_axes(self):
        def render_x_axis_mask(source):
            self.render_source(source, *TOP_VIEW_FLAGS, "--view=axes", "--samples=1", "--imgsize=201,201")
            return (self.read_image()[100] == 0).all(axis=1)

        # The cube is 50 pixels wide.
        axis = render_x_axis_mask(CUBE)
        self.assertEqual((axis[127:].all(), axis[77:124].any()), (True, False))
        self.assertAlmostEqual(axis[:72].mean(), 0.5, delta=0.05)
        self.assertTrue(
            render_x_axis_mask(f"multmatrix([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, -9]]) {{ {CUBE} }}")[101:].all()
        )
        self.assertTrue(render_x_axis_mask(f"color([1, 0, 0, 0.5]) {{ {CUBE} }}")[101:].all())

    def test_crosshairs_change_no_other_pixels(self):
        self.render_source(CUBE, "--imgsize=301,203", "--samples=1")
        baseline = self.read_image()
        self.render_source(CUBE, "--imgsize=301,203", "--samples=1", "--view=crosshairs")
        changed = self.read_image()[(self.read_image() != baseline).any(axis=2)]
        self.assertEqual(np.unique(changed, axis=0).tolist(), [[0x80, 0, 0]])

    def test_edges_are_drawn_over_the_faces(self):
        self.render_source(CUBE, "--imgsize=200,200")
        baseline = self.read_image().astype(int)
        self.render_source(CUBE, "--imgsize=200,200", "--view=edges")
        self.assertTrue(0.005 < (abs(self.read_image() - baseline).max(axis=2) > 40).mean() < 0.1)

    def test_scale_ticks_are_at_round_numbers(self):
        self.render_source("group();", *TOP_VIEW_FLAGS, "--view", "axes,scales", "--samples=1", "--imgsize=401,401")
        ticks = np.flatnonzero((self.read_image()[207, 210:] == 0).all(axis=1)) + 210
        np.testing.assert_allclose((ticks - 200) / 401 * 200 * np.tan(np.radians(11.25)), [10], atol=0.1)

    def test_background_gradient_is_vertical(self):
        self.render_source(CUBE, "--colorscheme=ClearSky")
        self.assertEqual(self.read_image()[[0, -1], 0].tolist(), [[0x87, 0xCE, 0xEB], [0xC9, 0xE9, 0xF6]])

    def test_images_match_openscad_preview(self):
        if not shutil.which("xvfb-run"):
            self.skipTest("OpenSCAD's preview needs xvfb-run")
        cameras = "--camera=1,2,3,60,10,200,110", "--camera=70,-60,50,1,2,3"
        for index, scheme in enumerate([*SCHEMES, "Tomorrow Night", "Monotone"]):
            flags = cameras[index % 2], f"--projection={'ppo'[index % 3]}", "--colorscheme", scheme, "--imgsize=400,300"
            self.render_source(PART, *flags, "--samples=1", name="a.scad")
            command = ["xvfb-run", "-a", "openscad", "a.scad", "-o", "preview.png", *flags]
            subprocess.run(command, cwd=self.directory, check=True, capture_output=True)
            preview = np.asarray(Image.open(self.directory / "preview.png").convert("RGB")).astype(int)
            self.assertLess((abs(preview - self.read_image()).max(axis=2) > 2).mean(), 0.005, scheme)
