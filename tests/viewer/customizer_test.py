"""Changing a script's parameters, playing its animation, and saving and exporting the result."""

import json
import shlex

import numpy as np
from PIL import Image

from viewer.support import (
    CAMERA,
    CENTER,
    ORBITED_CAMERA,
    PANEL_WIDTH,
    SLOW_FUNCTION,
    TABS,
    WIDTH,
    ViewerTest,
    is_running,
)

BOX = """
/* [Size] */
width = 10; // [10:5:40]
/* [Style] */
has_ball = false;
tint = "red"; // [red, green, blue]
label = "A";
offset = [0, 0];
color(tint) translate(offset) cube([width, 10, 10], center = true);
if (has_ball) sphere(7);
translate([0, 10, 0]) text(label);
"""
SPINNER = "rotate(360 * $t) cube([25, 5, 5]);"
HOVER_COLOR = (70, 76, 88)
# Pixel positions of widgets in the panel.
SET_LIST, RESET_BUTTON, SAVE_SET_BUTTON = (WIDTH + 80, 100), (WIDTH + 197, 100), (WIDTH + 270, 130)
FIRST_SET = (WIDTH + 100, 133)
SLIDER_Y, SLIDER_LEFT, SLIDER_RIGHT = 245, WIDTH + 22, WIDTH + 288
CHECK_BOX, CHOICE_LIST, THIRD_CHOICE = (WIDTH + 288, 306), (WIDTH + 230, 341), (WIDTH + 230, 413)
TEXT_FIELD, FIRST_ELEMENT = (WIDTH + 230, 376), (WIDTH + 80, 441)
TIME_SLIDER_END = (WIDTH + 300, 125)
APNG_BUTTON, STL_BUTTON = (WIDTH + 230, 200), (WIDTH + 50, 255)


class CustomizerTest(ViewerTest):
    def open_box(self, *flags):
        self.write_file("box.scad", BOX)
        self.open_viewer("box.scad", CAMERA, *flags)

    def wait_for_definitions(self, options):
        """Waits until the viewer copies `options`, and shows the image that the command renders with them."""
        self.wait_until_equal(lambda: self.copy_with_key("d"), options)
        self.wait_for_image(self.render_headless(CAMERA, *shlex.split(options)))

    def test_model_follows_the_slider_during_the_drag_and_values_survive_a_reload(self):
        self.open_box()
        with self.hold_mouse(SLIDER_LEFT, SLIDER_Y):
            self.move_mouse((SLIDER_LEFT + SLIDER_RIGHT) // 2 + 9, SLIDER_Y)
            self.wait_for_definitions("-D width=25")
            for x in range(SLIDER_LEFT, SLIDER_RIGHT + 30, 30):
                self.move_mouse(x, SLIDER_Y)
            self.wait_for_definitions("-D width=40")
        self.write_file("box.scad", BOX.replace('tint = "red"', 'tint = "green"'))
        self.wait_for_definitions("-D width=40")

    def test_check_box_choice_text_and_vector(self):
        self.open_box()
        self.click_widget(*CHECK_BOX)
        self.wait_for_definitions("-D has_ball=true")
        self.click_widget(*CHOICE_LIST)
        self.click_widget(*THIRD_CHOICE)
        self.wait_for_definitions("""-D has_ball=true -D 'tint="blue"'""")
        with self.hold_mouse(*FIRST_ELEMENT):
            self.move_mouse(FIRST_ELEMENT[0] - 30, FIRST_ELEMENT[1])
            self.wait_for_definitions("""-D has_ball=true -D 'offset=[-5, 0]' -D 'tint="blue"'""")
        self.click_widget(*TEXT_FIELD)
        # None of these letters acts as a shortcut.
        self.run_tool("xdotool", "type", "xz")
        flags = ["-Dhas_ball=true", "-Doffset=[-5,0]", '-Dtint="blue"', '-Dlabel="Axz"']
        self.wait_for_image(self.render_headless(CAMERA, *flags))

    def test_sets_are_saved_loaded_and_reset(self):
        other_sets = {"wide": {"width": "35", "tint": "blue"}}
        self.write_file("box.json", json.dumps({"parameterSets": other_sets, "fileFormatVersion": "1"}))
        self.open_box("-D", "width=20")
        self.wait_for_definitions("-D width=20")
        self.click_widget(*SAVE_SET_BUTTON)
        saved_set = {"width": "20", "has_ball": "false", "tint": "red", "label": "A", "offset": "[0, 0]"}
        self.wait_until_equal(
            lambda: json.loads((self.directory / "box.json").read_text())["parameterSets"],
            {**other_sets, "New set": saved_set},
        )
        self.wait_for_image(self.render_headless(CAMERA, "-p", "box.json", "-P", "New set"))
        self.click_widget(*RESET_BUTTON)
        self.wait_for_image(self.render_headless(CAMERA))
        self.click_widget(*SET_LIST)
        self.move_mouse(*FIRST_SET)
        self.wait_until_equal(lambda: tuple(self.capture_screen(WIDTH + PANEL_WIDTH)[FIRST_SET[::-1]]), HOVER_COLOR)
        self.click_widget(*FIRST_SET)
        self.wait_for_definitions("""-D 'tint="blue"' -D width=35""")

    def test_slow_evaluation_blocks_neither_navigation_nor_the_newest_value(self):
        self.write_file("box.scad", f"{BOX}{SLOW_FUNCTION}\nif (width == 25) cube(f(1));")
        self.open_viewer("box.scad", CAMERA)
        with self.hold_mouse((SLIDER_LEFT + SLIDER_RIGHT) // 2, SLIDER_Y):
            self.wait_for_state("loading")
        self.drag_mouse(CENTER, (-50, 0))
        self.wait_for_image(self.render_headless(ORBITED_CAMERA))
        with self.hold_mouse(SLIDER_RIGHT, SLIDER_Y):
            self.wait_for_image(self.render_headless(ORBITED_CAMERA, "-Dwidth=40"))

    def test_animation_plays_pauses_and_is_saved(self):
        self.write_file("spinner.scad", SPINNER)
        self.open_viewer("spinner.scad", CAMERA, "--animate=4", "--fps=3")
        frames = [self.render_headless(CAMERA, f"-D$t={index / 4}") for index in range(4)]
        self.press_keys("space")
        for frame in [frames[1], frames[0]]:
            self.wait_for_image(frame)
        self.click_widget(*TABS["customize"])
        with self.hold_mouse(*TIME_SLIDER_END):
            self.wait_for_definitions("-D '$t=0.75'")
        self.click_widget(*TABS["export"])
        self.click_widget(*APNG_BUTTON)
        self.wait_for_file("spinner-1.apng")
        with Image.open(self.directory / "spinner-1.apng") as animation:
            self.assertEqual(animation.n_frames, len(frames))
            for index, frame in enumerate(frames):
                animation.seek(index)
                np.testing.assert_array_equal(animation, frame)

    def test_export_has_the_current_parameters(self):
        self.write_file("box.scad", BOX.split("if (has_ball)")[0])
        self.open_viewer("box.scad", CAMERA)
        with self.hold_mouse(SLIDER_RIGHT, SLIDER_Y):
            self.wait_for_definitions("-D width=40")
        self.click_widget(*TABS["export"])
        self.click_widget(*STL_BUTTON)
        lines = [line.split() for line in self.wait_for_file("box-1.stl").decode().splitlines()]
        vertices = np.array([fields[1:] for fields in lines if fields[0] == "vertex"], dtype=float)
        np.testing.assert_array_equal(np.ptp(vertices, axis=0), [40, 10, 10])

    def test_closing_cancels_an_export_and_leaves_no_file(self):
        self.write_file("openscad", "#!/bin/sh\necho $$ > started\nexec sleep 600\n")
        (self.directory / "openscad").chmod(0o755)
        self.environment["KERF_OPENSCAD"] = str(self.directory / "openscad")
        self.open_box()
        self.click_widget(*TABS["export"])
        self.click_widget(*STL_BUTTON)
        openscad_pid = int(self.wait_for_file("started"))
        self.press_keys("ctrl+q")
        self.wait_until_equal(self.viewer.poll, 0)
        self.assertFalse(is_running(openscad_pid))
        self.assertEqual(list(self.directory.glob("*.stl")), [])
