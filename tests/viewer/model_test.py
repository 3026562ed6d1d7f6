"""Navigating, sectioning, measuring and saving a model."""

import numpy as np

from viewer.support import (
    CAMERA,
    CENTER,
    DISTANCE,
    MIDDLE_BUTTON,
    ORBITED_CAMERA,
    PANEL_WIDTH,
    RIGHT_BUTTON,
    TOP_CAMERA,
    WHEEL_DOWN,
    WHEEL_UP,
    WIDTH,
    ViewerTest,
)

STEPS = """
color("red") translate([-15, -10, 0]) cube([15, 20, 4]);
color("green") translate([0, -10, 0]) cube([15, 20, 16]);
"""
# Pixel positions of widgets in the panel.
FRONT_BUTTON, Z_BUTTON, SLIDER = (WIDTH + 125, 125), (WIDTH + 185, 325), (WIDTH + 160, 355)


class ModelTest(ViewerTest):
    def setUp(self):
        super().setUp()
        self.write_file("steps.scad", STEPS)

    def wait_for_target(self, target, distance=DISTANCE):
        def check_target():
            numbers = [float(n) for n in self.copy_with_key("c").split()[0].removeprefix("--camera=").split(",")]
            np.testing.assert_allclose(numbers[:3] + numbers[6:], [*target, distance], atol=0.002)

        self.wait_until(check_target)

    def test_first_image_matches_the_command(self):
        flags = ["--colorscheme=Tomorrow Night", "--view=axes,edges", "--look=studio", "--section=y"]
        self.open_viewer("steps.scad", *flags)
        self.wait_for_image(self.render_headless(*flags))

    def test_drag_orbits_and_wheel_zooms(self):
        self.open_viewer("steps.scad", CAMERA)
        self.wait_for_view(CAMERA)
        self.drag_mouse(CENTER, (100, 20))
        self.wait_for_view("--camera=0,0,0,41,0,315,140")
        self.click_mouse(*CENTER, WHEEL_UP, click_count=2)
        self.wait_for_view("--camera=0,0,0,41,0,315,113.4")
        self.run_tool("xdotool", "keydown", "shift")
        self.drag_mouse(CENTER, (-10, 0))
        self.run_tool("xdotool", "keyup", "shift")
        self.wait_for_view("--camera=0,0,0,41,7,315,113.4")

    def test_target_follows_pans_zooms_and_double_clicks(self):
        self.open_viewer("steps.scad", TOP_CAMERA, "--projection=o")
        self.drag_mouse(CENTER, (50, 30), RIGHT_BUTTON)
        self.wait_for_target([-5, 3, 0])
        self.drag_mouse(CENTER, (0, 20), MIDDLE_BUTTON)
        self.wait_for_target([-5, 3, -2])
        self.click_mouse(CENTER[0] + 100, CENTER[1], click_count=2)
        self.wait_for_target([5.05, 2.95, 16])
        self.click_mouse(CENTER[0] + 90, CENTER[1], WHEEL_DOWN)
        self.wait_for_target([4.05, 2.95, 16], DISTANCE / 0.9)

    def test_standard_views_by_key_and_button(self):
        self.open_viewer("steps.scad", CAMERA)
        self.press_keys("ctrl+7", "p")
        self.wait_for_view("--camera=0,0,0,90,0,90,140 --projection=o")
        self.click_widget(*FRONT_BUTTON)
        self.wait_for_view("--camera=0,0,0,90,0,0,140 --projection=o")
        self.press_keys("p", "0", "v")
        self.wait_for_image(self.render_headless())

    def test_section_slider(self):
        self.open_viewer("steps.scad", CAMERA)
        self.wait_for_view(CAMERA)
        self.click_widget(*Z_BUTTON)
        self.wait_for_view(f"{CAMERA} --section=+z:8")
        with self.hold_mouse(*SLIDER):
            self.move_mouse(SLIDER[0] - 85, SLIDER[1])
            self.wait_until(lambda: self.assertRegex(self.copy_with_key("c"), r"--section=\+z:[23]\.\d+$"))
        self.wait_for_view(self.copy_with_key("c"))
        self.press_keys("y")
        self.wait_for_view(f"{CAMERA} --section=-y:0")
        self.press_keys("y")
        self.wait_for_view(CAMERA)

    def test_clicks_measure_between_faces_and_tint_the_shape(self):
        self.open_viewer("steps.scad", TOP_CAMERA, "--projection=o")
        baseline = self.render_headless(TOP_CAMERA, "--projection=o")
        self.click_mouse(CENTER[0] - 50, CENTER[1])
        self.click_mouse(CENTER[0] + 40, CENTER[1] - 80)
        self.wait_for_measurements(
            "Face A: -4.95, -0.05, 4",
            "Normal: 0, 0, 1",
            "A to B: 9, 8, 12",
            "Distance: 17.000",
            "Perpendicular: 12.000",
        )

        def get_tinted_flags():
            changed = (self.capture_screen() != baseline).any(axis=2)
            return [changed[CENTER[1] + 80, CENTER[0] + x] for x in (-120, 120)]

        self.wait_until_equal(get_tinted_flags, [False, True])
        self.click_mouse(5, 5)
        self.wait_for_image(baseline)

    def test_saving_preserves_existing_files(self):
        self.write_file("steps-1.png", "existing")
        self.open_viewer("steps.scad", CAMERA)
        self.press_keys("s", "ctrl+q")
        self.assertEqual(self.viewer.wait(), 0)
        self.assertEqual((self.directory / "steps-1.png").read_text(), "existing")
        np.testing.assert_array_equal(self.read_image("steps-2.png"), self.render_headless(CAMERA))

    def test_slow_model_gets_a_full_frame_after_previews(self):
        flags = ["--look=studio", "--samples=16", "--threads=1"]
        self.open_viewer("steps.scad", CAMERA, *flags)
        self.wait_for_image(self.render_headless(CAMERA, *flags))
        self.drag_mouse(CENTER, (-50, 0))
        self.wait_for_image(self.render_headless(ORBITED_CAMERA, *flags))

    def test_image_fills_a_resized_window(self):
        self.open_viewer("steps.scad", CAMERA)
        self.run_tool("xdotool", "windowsize", self.window, 600 + PANEL_WIDTH, 333)
        self.wait_for_image(self.render_headless(CAMERA, size=(600, 333)))
