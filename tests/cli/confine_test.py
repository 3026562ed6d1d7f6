"""`--confine` restricts a model to its own directory, the library path and `--allow-dir`."""

import os
import shlex
import shutil
from pathlib import Path

import numpy as np

from cli.support import CUBE, RECTANGLE_SVG, SVG_TEMPLATE, KerfTest

ROOT = Path(__file__).parent.parent.parent


class ConfineTest(KerfTest):
    def setUp(self):
        super().setUp()
        for name in ["upload", "upload-other", "library"]:
            (self.directory / name).mkdir()
            (self.directory / name / f"{name}.scad").write_text(f'echo("from {name}");')
            shutil.copy(ROOT / "tests/samples/wedge.stl", self.directory / name)
        (self.directory / "upload/link").symlink_to("../upload-other")

    def render_confined(self, name, source, *flags, expected_status=0, **environment):
        (self.directory / "upload" / name).write_text(source)
        environment = {**os.environ, "OPENSCADPATH": "library", **environment}
        return self.run_kerf(
            f"upload/{name}", "-o", "out.png", "--confine", *flags, expected_status=expected_status, env=environment
        )

    def test_imports(self):
        for name in ["wedge.stl", "../library/wedge.stl"]:
            self.assertEqual(self.render_confined("a.csg", f'import("{name}");'), "")
        for name in [
            "../upload-other/wedge.stl",
            "link/wedge.stl",
            self.directory / "upload-other/wedge.stl",
            "../no.stl",
        ]:
            for node in ["import", "surface", "linear_extrude"]:
                with self.subTest(name=name, node=node):
                    messages = self.render_confined("a.csg", f'{node}(file="{name}");', expected_status=1)
                    self.assertRegex(messages, "outside the allowed directories.*--allow-dir")
        self.assertEqual(self.render_confined("a.csg", 'import("link/wedge.stl");', "--allow-dir=upload-other"), "")
        self.assertEqual(self.run_kerf("upload/a.csg", "-o", "out.png"), "")

    def test_warning_about_a_blocked_link_names_allow_dir(self):
        source = SVG_TEMPLATE.format('width="9" height="9"', '<image href="../upload-other/a.png"/>')
        messages = self.render_source(source, name="upload/a.svg")
        self.assertRegex(messages, "kerf: warning: .*outside the allowed directories.*--allow-dir")

    def test_includes(self):
        names = ["upload", "library", "../upload-other/upload-other", "link/upload-other"]
        source = "".join(f"include <{name}.scad>\n" for name in names) + CUBE
        messages = self.render_confined("a.scad", source)
        self.assertIn('"from upload"', messages)
        self.assertIn('"from library"', messages)
        self.assertNotIn("from upload-other", messages)
        self.assertEqual(
            self.render_confined("a.scad", source, "--allow-dir=upload-other").count("from upload-other"), 2
        )

    def test_confined_script_renders_like_an_unconfined_one(self):
        source = '$vpr = [0, 0, 0]; import("wedge.stl"); translate([-9, 9 * $t, 0]) cube(3);'
        self.render_confined("a.scad", source, "--animate=2", "-d", "rule")
        self.run_kerf("upload/a.scad", "-o", "unconfined.png", "--animate=2")
        np.testing.assert_array_equal(self.read_image("out00001.png"), self.read_image("unconfined00001.png"))
        self.assertEqual((self.directory / "rule").read_text().count("wedge.stl"), 1)

    def test_functions_and_fonts_read_only_allowed_files(self):
        for name in ["upload", "upload-other"]:
            (self.directory / name / "data.json").write_text(f'"{name} data"')
        (self.directory / "upload-other/font.ttf").write_text("")
        source = 'echo(import("data.json"), import("link/data.json"), dxf_dim(file = "link/wedge.stl"));' + CUBE
        messages = self.render_confined("a.scad", source)
        self.assertIn('ECHO: "upload data", undef, undef', messages)
        self.assertIn("Can't open DXF file", messages)
        self.assertIn("Can't read font", self.render_confined("a.scad", "use <link/font.ttf>", expected_status=1))

    def test_mesh_exports_cannot_be_confined(self):
        messages = self.render_confined("a.scad", CUBE, "-o", "a.stl", expected_status=2)
        self.assertIn("only for the outputs that kerf writes", messages)

    def test_thumbnailer_entry(self):
        entry = (ROOT / "apps/cli/share/kerf.thumbnailer").read_text()
        arguments = shlex.split(entry.split("\nExec=kerf")[1].splitlines()[0])
        (self.directory / "upload/a.csg").write_text('import("link/wedge.stl");')
        (self.directory / "upload/a.svg").write_text(RECTANGLE_SVG)
        for name, expected_status in [("wedge.stl", 0), ("a.svg", 0), ("a.csg", 1)]:
            fields = {"%i": f"upload/{name}", "%o": "thumbnail", "%s": "64"}
            self.run_kerf(*(fields.get(argument, argument) for argument in arguments), expected_status=expected_status)
            self.assertEqual(self.read_image("thumbnail").shape[1], 64)
