"""Navigating, measuring, saving and reloading a drawing."""

import numpy as np
from cli.support import SVG_TEMPLATE

from viewer.support import CENTER, WHEEL_UP, ViewerTest, compute_bounding_box

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
PAGE_ATTRIBUTES = 'width="200" height="100"'
# The rectangle extends past the right edge of the page.
RECT_TEMPLATE = '<rect x="160" y="20" width="80" height="40" {}/>'


class DrawingTest(ViewerTest):
    def wait_for_bounding_box(self, color, box):
        self.wait_until_equal(lambda: compute_bounding_box((self.capture_screen() == color).all(axis=2)), box)

    def open_at_actual_size(self):
        self.write_file("map.svg", SVG_TEMPLATE.format(PAGE_ATTRIBUTES, RECT_TEMPLATE.format('fill="red"')))
        self.open_viewer("map.svg")
        self.wait_for_bounding_box(WHITE, (8, 144, 392, 336))
        self.press_keys("1")
        self.wait_for_bounding_box(RED, (260, 210, 300, 250))

    def test_drag_pans_and_wheel_zooms_about_the_pointer(self):
        self.open_at_actual_size()
        self.drag_mouse(CENTER, (-70, 30))
        self.wait_for_bounding_box(RED, (190, 240, 230, 280))
        self.click_mouse(190, 240, WHEEL_UP)
        self.wait_for_bounding_box(RED, (190, 240, 240, 290))
        self.press_keys("v")
        self.wait_for_bounding_box(WHITE, (8, 144, 392, 336))

    def test_clicks_measure_on_the_page(self):
        self.open_at_actual_size()
        self.click_mouse(110, 200)
        self.click_mouse(140, 240)
        self.wait_for_measurements("Point A: 10.5, 10.5", "Point B: 40.5, 50.5", "A to B: 30, 40", "Distance: 50.000")

    def test_saved_image_is_the_page_with_alpha(self):
        self.open_at_actual_size()
        self.press_keys("s", "ctrl+q")
        self.assertEqual(self.viewer.wait(), 0)
        self.run_kerf("map.svg", "-o", "out.png")
        np.testing.assert_array_equal(self.read_image("map-1.png"), self.read_image())

    def test_reload_tracks_linked_files_and_preserves_the_view(self):
        self.open_at_actual_size()
        self.write_file("map.svg", "<svg")
        self.wait_for_state("error")
        self.wait_for_bounding_box(RED, (260, 210, 300, 250))
        self.write_file(
            "map.svg",
            SVG_TEMPLATE.format(
                PAGE_ATTRIBUTES, "<style>@import 'styles/my%20map.css';</style>" + RECT_TEMPLATE.format("")
            ),
        )
        self.wait_for_bounding_box((0, 0, 0), (260, 210, 300, 250))
        self.write_file("styles/my map.css", "rect { fill: blue }")
        self.wait_for_bounding_box(BLUE, (260, 210, 300, 250))
        self.write_file("styles/my map.css", "rect { fill: red }")
        self.wait_for_bounding_box(RED, (260, 210, 300, 250))
