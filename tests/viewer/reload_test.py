"""Editing a model while the viewer shows it."""

import sys

from viewer import drag_source
from viewer.support import CAMERA, CENTER, ORBITED_CAMERA, ViewerTest

BANNER_COLOR = (168, 36, 36)
MAX_BANNER_HEIGHT = 100
TETRAHEDRON = "OFF\n4 4 0\n0 0 0\n{0} 0 0\n0 {0} 0\n0 0 {0}\n3 0 2 1\n3 0 1 3\n3 1 2 3\n3 0 3 2\n"


class ReloadTest(ViewerTest):
    def wait_for_error(self):
        self.wait_for_state("error")
        self.wait_until_equal(lambda: tuple(self.capture_screen()[2, 2]), BANNER_COLOR)

    def test_edit_syntax_error_and_fix(self):
        self.write_file("part.scad", "cube(10);")
        self.open_viewer("part.scad", CAMERA)
        self.drag_mouse(CENTER, (-50, 0))
        self.wait_for_view(ORBITED_CAMERA)

        self.write_file("part.scad", 'cube([20, 5, 15]); echo("longer");')
        self.wait_for_view(ORBITED_CAMERA)
        self.assertIn('ECHO: "longer"', self.read_log())
        last_valid_image, initial_camera_image = self.render_headless(ORBITED_CAMERA), self.render_headless(CAMERA)

        self.write_file("part.scad", "\ncube(;")
        self.wait_for_error()
        self.assertIn("kerf: error: part.scad:2", self.read_log())
        self.wait_for_image(last_valid_image, top=MAX_BANNER_HEIGHT)
        self.drag_mouse(CENTER, (50, 0))
        self.wait_for_image(initial_camera_image, top=MAX_BANNER_HEIGHT)

        self.write_file("temporary", "sphere(12);")
        (self.directory / "temporary").rename(self.directory / "part.scad")
        self.wait_for_state("")
        self.wait_for_view(CAMERA)

    def test_edited_missing_and_library_includes(self):
        self.write_file(
            "part.scad", "include <sizes.scad>\nuse <library.scad>\nbrick(side);\ninclude <later/more.scad>"
        )
        self.write_file("sizes.scad", "side = 10;")
        self.write_file("libraries/library.scad", "module brick(side) cube(side);")
        self.environment["OPENSCADPATH"] = str(self.directory / "libraries")
        self.open_viewer("part.scad", CAMERA)
        self.wait_for_view(CAMERA)
        for name, text in [
            ("sizes.scad", "side = 16;"),
            ("libraries/library.scad", "module brick(side) sphere(side);"),
            ("later/more.scad", "cube([50, 4, 4], center = true);"),
        ]:
            self.write_file(name, text)
            self.wait_for_view(CAMERA)

    def test_initially_invalid_file_is_fitted_once_fixed(self):
        self.write_file(
            "part.scad", "include <parts/sizes.scad>\nassert(side > 0);\ntranslate([500, 0, 0]) cube(side);"
        )
        self.write_file("parts/sizes.scad", "side = 0;")
        self.open_viewer("part.scad", state="error")
        self.wait_for_error()
        self.write_file("parts/sizes.scad", "side = 3;")
        self.wait_for_image(self.render_headless())

    def test_include_that_breaks_its_includer_is_watched(self):
        self.write_file("part.scad", "include <sizes.scad>\ncube(side);")
        self.write_file("sizes.scad", "side = 3; module unclosed() {")
        self.open_viewer("part.scad", CAMERA, state="error")
        self.write_file("sizes.scad", "side = 13;")
        self.wait_for_view(CAMERA)

    def test_dropped_file_replaces_the_input_and_is_watched(self):
        self.write_file("part.scad", "side = 1;\ncube(side);")
        self.write_file("other part.scad", "side = 5;\ntranslate([90, 0, 0]) cube([side, 9, 9]);")
        self.open_viewer("part.scad", ORBITED_CAMERA, "-Dside=20")
        self.name = "other part.scad"
        self.run_tool(sys.executable, drag_source.__file__, self.window, self.directory / self.name)
        self.wait_for_state("")
        self.wait_for_image(self.render_headless())
        self.write_file(self.name, "cube(;")
        self.wait_for_error()

    def test_imports_of_a_csg_file(self):
        self.write_file("part.csg", 'import(file = "mesh.off");')
        self.open_viewer("part.csg", CAMERA, state="error")
        self.write_file("mesh.off", TETRAHEDRON.format(10))
        self.wait_for_view(CAMERA)
        self.write_file("mesh.off", TETRAHEDRON.format(20))
        self.wait_for_view(CAMERA)
