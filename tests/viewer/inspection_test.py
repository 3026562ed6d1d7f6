"""Measuring a model, finding its source, and hiding its parts."""

import sys

from viewer.support import CENTER, HEIGHT, TOP_CAMERA, WIDTH, ViewerTest

LIBRARY = "module peg()\n  cylinder(d = 6, h = 9);\n"
PLATE = """use <library.scad>
difference() {
  translate([-10, -20, 0]) cube([20, 40, 4]);
  translate([0, 10, -1]) cylinder(d = 5, h = 6);
}
translate([0, -10, 0])
  peg();
"""
FLAGS = [TOP_CAMERA, "--projection=o"]
FIRST_MESSAGE_LINK = (WIDTH + 260, HEIGHT - 25)


def to_pixel(x, y):
    return round(CENTER[0] + 10 * x), round(CENTER[1] - 10 * y)


class InspectionTest(ViewerTest):
    def setUp(self):
        super().setUp()
        self.write_file("library.scad", LIBRARY)
        self.write_file("my plate.scad", PLATE)
        self.write_file("editor.py", "import sys\nopen('arguments', 'w').write('|'.join(sys.argv[1:]))")
        self.environment.update(VISUAL=f"'{sys.executable}' editor.py", EDITOR="false")

    def wait_for_editor(self, line, name):
        self.assertEqual(self.wait_for_file("arguments").decode(), f"+{line}|{self.directory.resolve() / name}")

    def select_peg(self, y=-10):
        untinted_color = tuple(self.render_headless(*FLAGS)[to_pixel(2, -10)[::-1]])
        self.wait_until_equal(lambda: tuple(self.capture_screen()[to_pixel(2, -10)[::-1]]), untinted_color)
        self.click_mouse(*to_pixel(-1.5, y))
        self.wait_until(
            lambda: self.assertNotEqual(tuple(self.capture_screen()[to_pixel(2, -10)[::-1]]), untinted_color)
        )

    def test_clicks_snap_to_edges_vertices_and_holes(self):
        self.open_viewer("my plate.scad", *FLAGS)
        self.click_mouse(*to_pixel(10.3, 0))
        self.wait_for_measurements("Length: 40.000")
        self.press_keys("Escape")
        self.click_mouse(*to_pixel(-10.3, 19.6))
        self.click_mouse(*to_pixel(-9.6, -20.2))
        self.wait_for_measurements("Vertex A: -10, 20, 4", "Vertex B: -10, -20, 4", "Distance: 40.000")
        self.click_mouse(*to_pixel(0.3, 10.2))
        self.click_mouse(*to_pixel(10.2, 0))
        self.wait_for_measurements("Center A: 0, 10, 4", "Diameter: 5.000", "Perpendicular: 10.000")
        self.press_keys("b")
        self.wait_for_measurements("Size: 20, 40, 9")
        self.press_keys("b")
        self.click_mouse(5, 5)
        self.wait_for_image(self.render_headless(*FLAGS))

    def test_long_edge_of_a_large_model_has_its_full_length(self):
        holes = "for (y = [-18:18], x = [-8:4:8]) translate([x, y, 3]) cylinder(d = 0.5, h = 2, $fn = 48);"
        self.write_file("grid.scad", f"difference() {{ translate([-10, -20, 0]) cube([20, 40, 4]); {holes} }}")
        self.open_viewer("grid.scad", *FLAGS)
        self.click_mouse(*to_pixel(10.3, 15))
        self.wait_for_measurements("Length: 40.000")

    def test_click_opens_the_statement_in_the_users_file(self):
        self.open_viewer("my plate.scad", *FLAGS)
        self.select_peg()
        self.press_keys("e")
        self.wait_for_editor(7, "my plate.scad")

    def test_parts_are_hidden_and_isolated(self):
        self.open_viewer("my plate.scad", *FLAGS)
        # Two clicks at one position could form a double click.
        for key, modifier, y in [("h", "*", -10), ("i", "!", -10.7)]:
            self.write_file("expected.scad", PLATE.replace("translate([0, -10", f"{modifier}translate([0, -10"))
            self.select_peg(y)
            self.press_keys(key)
            self.wait_for_image(self.render_headless(*FLAGS, name="expected.scad"))
            self.press_keys("u")
            self.wait_for_image(self.render_headless(*FLAGS))

    def test_location_of_a_warning_opens_the_editor_despite_many_echoes(self):
        self.write_file("library.scad", "module peg() {\n  for (i = [1:500]) echo(i);\n  cube(missing);\n}")
        self.open_viewer("my plate.scad", *FLAGS)
        self.click_widget(*FIRST_MESSAGE_LINK)
        self.wait_for_editor(3, "library.scad")
