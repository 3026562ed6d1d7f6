"""Directory inputs, `--update`, `--strict`, `--trim` and color scheme files."""

import json
import os

import numpy as np

from cli.support import CUBE, RECTANGLE_SVG, SVG_TEMPLATE, TOP_VIEW_FLAGS, KerfTest

TRIANGLE_OFF = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"


class TreeTest(KerfTest):
    def write_files(self, texts):
        for name, text in texts.items():
            (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
            (self.directory / name).write_text(text)

    def list_outputs(self):
        """Maps each file under out/ that is not hidden to its modification time."""
        root = self.directory / "out"
        return {str(file.relative_to(root)): file.stat().st_mtime_ns for file in root.rglob("[!.]*") if file.is_file()}


class DirectoryTest(TreeTest):
    def test_outputs_mirror_the_tree(self):
        self.write_files({"in/a.csg": CUBE, "in/a.svg": RECTANGLE_SVG, "in/x/{stem}/a.OFF": TRIANGLE_OFF})
        self.write_files({"in/notes.txt": "", "in/.hidden/b.csg": CUBE, "in/._a.csg": "}", "single/c.csg": CUBE})
        (self.directory / "in/x/loop").symlink_to("..")
        self.run_kerf("in/", "single/c.csg", "-o", "out/{dir}/{name}.png", "--depth=out/z/{dir}/{stem}.npy", "--size=9")
        images = {"a.csg.png", "a.svg.png", "x/{stem}/a.OFF.png", "c.csg.png"}
        self.assertEqual(self.list_outputs().keys(), images | {"z/a.npy", "z/x/{stem}/a.npy", "z/c.npy"})

    def test_errors(self):
        self.write_files({"in/a.csg": CUBE, "empty/notes.txt": ""})
        self.assertIn("{stem}", self.run_kerf("in", "-o", "a.png", expected_status=2))
        self.assertIn("no models", self.run_kerf("empty", "-o", "out/{stem}.png", expected_status=1))
        self.run_kerf("empty", "in", "-o", "out/{stem}.png", expected_status=1)
        self.assertEqual(self.list_outputs().keys(), {"a.png"})


class UpdateTest(TreeTest):
    def update(self, *flags):
        """Runs the command with `--update`, and returns the names of the outputs that it wrote."""
        before = self.list_outputs()
        self.run_kerf("in", "-o", "out/{stem}.png", "--update", "--size=16", "--allow-dir=.", *flags)
        return {name for name, time in self.list_outputs().items() if before.get(name) != time}

    def test_only_stale_outputs_are_written(self):
        drawing = SVG_TEMPLATE.format('width="4" height="4"', '<image href="../link.svg" width="4" height="4"/>')
        script = "include <../size.scad>\ninclude <../later.scad>\ncube([1, 1, size]);"
        self.write_files({"in/a.scad": script, "size.scad": "size = 1;", "in/b.csg": CUBE, "in/c.svg": drawing})
        all_outputs = {"a.png", "b.png", "c.png"}
        self.assertEqual(self.update(), all_outputs)
        os.utime(self.directory / "in/b.csg")
        self.assertEqual(self.update("--threads=1", "-q"), set())
        for changed_files, expected in [
            ({"size.scad": "size = 2;"}, "a.png"),
            ({"later.scad": "cube(2);"}, "a.png"),
            ({"in/b.csg": "sphere(1);"}, "b.png"),
            ({"link.svg": RECTANGLE_SVG}, "c.png"),
            ({"out/b.png": "overwritten"}, "b.png"),
            ({"out/.c.png.kerf": "kerf manifest 2"}, "c.png"),
        ]:
            self.write_files(changed_files)
            self.assertEqual(self.update(), {expected}, changed_files)
        (self.directory / "out/a.png").unlink()
        self.assertEqual(self.update(), {"a.png"})
        self.assertEqual(self.update("--background=red"), all_outputs)
        self.assertEqual(self.update(), all_outputs)

    def test_option_files_are_dependencies(self):
        self.write_files({"in/a.scad": "size = 1;\ncube([1, 1, size]);"})
        flags = "-p", "sets.json", "-P", "tall", "--colorscheme=scheme.json"
        for size, color, expected in ("2", "red", 1), ("2", "red", 0), ("3", "red", 1), ("3", "tan", 1):
            sets = {"parameterSets": {"tall": {"size": size}}, "fileFormatVersion": "1"}
            self.write_files(
                {"sets.json": json.dumps(sets), "scheme.json": json.dumps({"colors": {"background": color}})}
            )
            self.assertEqual(len(self.update(*flags)), expected, (size, color))


class StrictTest(TreeTest):
    def test_a_warning_fails_only_its_input(self):
        self.write_files({"in/good.csg": CUBE, "in/empty.csg": "", "in/zero.csg": CUBE + "cube(0);"})
        self.write_files({"in/link.svg": SVG_TEMPLATE.format("", '<rect width="1" height="1"/><image href="no.png"/>')})
        flags = "in", "-o", "out/{stem}.png", "-d", "out/{stem}.d", "--size=16"
        errors = self.run_kerf(*flags, "--strict", "-q", expected_status=1)
        self.assertEqual(errors.count("kerf: error:"), 3, errors)
        self.assertIn("no.png", errors)
        self.assertEqual(self.list_outputs().keys(), {"good.png", "good.d"})
        self.run_kerf(*flags)

    def test_a_warning_in_a_later_frame_leaves_no_frames(self):
        self.write_files({"a.scad": "cube(1); cube(0.5 - $t);", "out/.keep": ""})
        self.run_kerf("a.scad", "-o", "out/a.png", "--animate=2", "--strict", expected_status=1)
        self.assertEqual(self.list_outputs(), {})


class TrimTest(KerfTest):
    def measure_margins(self, *names):
        """Returns the left, right, top and bottom margins in pixels that the images `names` have in common."""
        mask = np.any([self.read_image(name)[..., 3] > 0 for name in names], axis=0)
        columns, rows = mask.any(axis=0), mask.any(axis=1)
        return np.array([columns.argmax(), columns[::-1].argmax(), rows.argmax(), rows[::-1].argmax()])

    def test_silhouette_is_centered_with_a_margin(self):
        bracket = "cube([30, 4, 2]); cube([2, 4, 12]); %cube([1, 40, 1]);"
        for source, *flags in [
            (bracket,),
            (bracket, "--projection=o"),
            (bracket, "--camera=500,0,0,70,10,200,5"),
            (bracket, "--turntable=3"),
            ("cube([1, 1, 900]);", *TOP_VIEW_FLAGS),
        ]:
            self.render_source(source, "--trim", "--imgsize=300,200", "--background=transparent", *flags)
            names = [f"out{index:05}.png" for index in range(3)] if "--turntable=3" in flags else ["out.png"]
            margins = self.measure_margins(*names)
            np.testing.assert_allclose(margins[[0, 2]], margins[[1, 3]], atol=2, err_msg=str(flags))
            self.assertAlmostEqual(margins.min(), 8, delta=1, msg=flags)


class ColorSchemeTest(TreeTest):
    def test_scheme_is_found_by_path_and_by_name(self):
        colors = {"background": "#102030", "opencsg-face-front": "#ff0000", "opencsg-face-back": "#0000ff"}
        path = "config/OpenSCAD/color-schemes/render/mine.json"
        self.write_files({path: json.dumps({"name": "My Scheme", "colors": colors}), path + ".json": "{"})
        self.write_files({"a.csg": f"difference() {{ {CUBE} cube(9); }}"})
        environment = os.environ | {"XDG_CONFIG_HOME": str(self.directory / "config")}
        for scheme in path, "My Scheme":
            self.run_kerf("a.csg", "-o", "out.png", *TOP_VIEW_FLAGS, "--colorscheme", scheme, env=environment)
            image = self.read_image()
            self.assertEqual(image[0, 0].tolist(), [16, 32, 48])
            self.assertEqual([image[280, 230].nonzero()[0], image[230, 280].nonzero()[0]], [0, 2])

    def test_invalid_files_are_named(self):
        for text, message in ("{", "not valid JSON"), ("[]", '"colors"'), ('{"colors": {"crosshair": 1}}', "crosshair"):
            self.write_files({"bad.json": text})
            self.assertIn(message, self.render_source(CUBE, "--colorscheme=bad.json", expected_status=2))
