"""JPEG and WebP outputs, resolutions, and PNG compression levels."""

import numpy as np
from PIL import Image

from cli.support import RECTANGLE_SVG, SPHERE_MINUS_CUBE, SVG_TEMPLATE, KerfTest

BARS = "".join(
    f'<rect x="{40.3 * i}" y="{i * 97 % 300}" width="31.6" height="400" fill="#37b"/><circle cx="{40 * i}" r="9"/>'
    for i in range(20)
)
CHART_SVG = SVG_TEMPLATE.format('width="803" height="401"', BARS + '<path d="M0 9L803 99" stroke="#f008"/>')


class ImageFormatsTest(KerfTest):
    def setUp(self):
        super().setUp()
        (self.directory / "chart.svg").write_text(CHART_SVG)
        (self.directory / "part.csg").write_text(SPHERE_MINUS_CUBE)

    def get_size(self, name):
        return (self.directory / name).stat().st_size

    def compute_error(self, name):
        return abs(self.read_image(name).astype(int) - self.read_image()).mean()

    def test_webp_is_lossless_by_default(self):
        for name in "chart.svg", "part.csg":
            self.run_kerf(name, "-o", "out.png", "-o", "out.webp")
            png, webp = self.read_image(), self.read_image("out.webp")
            is_visible = png[..., -1] > 0
            np.testing.assert_array_equal(webp[..., -1], png[..., -1])
            np.testing.assert_array_equal(webp[is_visible], png[is_visible])

    def test_quality_trades_size_for_error(self):
        for extension in "jpg", "webp":
            self.run_kerf("part.csg", "-o", "out.png", "-o", f"high.{extension}", "--quality=95")
            self.run_kerf("part.csg", "-o", f"low.{extension}", "--quality=10")
            self.assertLess(self.get_size(f"low.{extension}"), self.get_size(f"high.{extension}"))
            self.assertLess(self.compute_error(f"high.{extension}"), min(1.5, self.compute_error(f"low.{extension}")))

    def test_jpeg_is_composited_over_white(self):
        self.run_kerf("chart.svg", "-o", "out.png", "-b", "white", "-z", "3")
        self.run_kerf("chart.svg", "-o", "image.data", "-f", "jpeg", "-z", "3")
        self.assertEqual((self.directory / "image.data").read_bytes()[:2], b"\xff\xd8")
        self.assertLess(self.compute_error("image.data"), 1)

    def test_dpi_is_recorded(self):
        self.render_source(RECTANGLE_SVG, "-o", "out.jpeg", "--dpi=300", name="a.svg")
        for name in "out.png", "out.jpeg":
            with Image.open(self.directory / name) as image:
                np.testing.assert_allclose(image.info["dpi"], (300, 300), atol=0.01)
        self.render_source(RECTANGLE_SVG, name="a.svg")
        self.assertNotIn(b"pHYs", (self.directory / "out.png").read_bytes())

    def test_compression_levels_are_lossless(self):
        for name in "part.csg", "chart.svg":
            self.run_kerf(name, "-o", "out.png")
            for level in 0, 1, 9:
                self.run_kerf(name, "-o", f"{level}.png", f"--compression={level}")
                self.assertEqual(self.compute_error(f"{level}.png"), 0)
            self.assertGreater(self.get_size("0.png"), self.read_image().size)
            self.assertLess(self.get_size("9.png"), min(self.get_size("1.png"), self.get_size("out.png")))
        Image.fromarray(self.read_image()).save(self.directory / "pillow.png")
        self.assertLess(self.get_size("out.png"), 1.35 * self.get_size("pillow.png"))

    def test_still_formats_number_their_frames_and_name_their_limits(self):
        self.run_kerf("part.csg", "-o", "a.jpg", "-o", "a.webp", "--turntable=2", "--size=20")
        self.assertEqual([self.read_image(f"a00001.{name}").shape for name in ("jpg", "webp")], [(20, 20, 3)] * 2)
        self.assertIn(
            "at most 16383 pixels", self.run_kerf("part.csg", "-o", "a.webp", "--imgsize=20000,9", expected_status=1)
        )
