"""Without any option, a model cannot read or quote private files."""

import shutil
from pathlib import Path

from PIL import Image

from cli.support import CUBE, KerfTest

SAMPLES = Path(__file__).parent.parent / "samples"
SECRET = "hunter2"


class PrivateFilesTest(KerfTest):
    def setUp(self):
        super().setUp()
        for name in "project", "private", "shared/data":
            (self.directory / name).mkdir(parents=True)
        self.private = self.directory / "private"

    def render_project(self, source, *flags, name="a.scad", expected_status=0):
        messages = self.render_source(source, *flags, name=f"project/{name}", expected_status=expected_status)
        self.assertNotIn(SECRET, messages)
        return messages

    def test_data_elsewhere_is_refused(self):
        (self.private / "token").write_text(f"echo({SECRET}=1);")
        (self.private / "broken.conf").write_text(f"key {SECRET} = )")
        (self.private / "keys.json").write_text(f'"{SECRET}"')
        (self.private / "heights.dat").write_text("1 2\n3 4\n")
        Image.new("L", (4, 4), 99).save(self.private / "photo.png")
        for name in "link.scad", "link.stl", "link.dxf", "link.ttf":
            (self.directory / "project" / name).symlink_to("../private/token")
        for source in [
            "include <../private/token>",
            "use <../private/broken.conf>",
            "x = include <../private/broken.conf>;",
            "include <link.scad>",
            "use <link.ttf>",
            'import("link.stl");',
            'linear_extrude(file = "link.dxf");',
            'echo(dxf_dim(file = "link.dxf"));',
            f'echo(import("{self.private}/keys.json"));',
            'surface("../private/heights.dat");',
            'surface("../private/photo.png");',
        ]:
            with self.subTest(source):
                messages = self.render_project(source, expected_status=1)
                self.assertRegex(messages, "a.scad:1.*outside the allowed directories.*--allow-dir")
        self.assertEqual(self.render_project('surface("../private/photo.png");', "--allow-dir=private"), "")

    def test_geometry_and_scripts_elsewhere_are_read(self):
        for sample in "wedge.stl", "plate.dxf":
            shutil.copy(SAMPLES / sample, self.private)
            self.assertEqual(self.render_project(f'import("../private/{sample}");'), "")
        shutil.copy(SAMPLES / "hill.dat", self.directory / "shared/data")
        (self.directory / "shared/sizes.inc").write_text("size = 7;")
        (self.directory / "shared/hill.scad").write_text('module hill() surface("data/hill.dat");')
        source = "include <../shared/sizes.inc>\nuse <../shared/hill.scad>\nhill(); echo(size);"
        self.assertEqual(self.render_project(source), "ECHO: 7\n")

    def test_messages_do_not_quote_geometry_elsewhere(self):
        for name, content, expected_status in [
            ("a.off", f"OFF\n{SECRET} 1 1\n", 1),
            ("a.obj", f"v 1 {SECRET} 2\n", 1),
            ("a.dxf", f"0\nSECTION\n2\nENTITIES\n0\n{SECRET}\n0\nENDSEC\n0\nEOF\n", 0),
            ("a.svg", f'<svg xmlns="http://www.w3.org/2000/svg"><{SECRET}/><rect width="{SECRET}"/></svg>', 0),
        ]:
            with self.subTest(name):
                (self.private / name).write_text(content)
                source = f'import("../private/{name}"); {CUBE}'
                self.assertIn(name, self.render_project(source, expected_status=expected_status))
                self.assertIn(
                    SECRET,
                    self.run_kerf(
                        "project/a.scad", "-o", "out.png", "--allow-dir=private", expected_status=expected_status
                    ),
                )
        self.render_project(f'x = dxf_dim(file = "../private/a.dxf"); {CUBE}')

    def test_links_of_a_mesh_stay_in_its_directory(self):
        (self.private / "a.mtl").write_text(f"newmtl a\nKd {SECRET}\n")
        source = "mtllib ../private/a.mtl\n" + (SAMPLES / "tent.obj").read_text()
        self.assertRegex(self.render_project(source, name="a.obj"), "outside the allowed directories.*--allow-dir")
