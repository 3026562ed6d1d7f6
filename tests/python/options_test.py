"""The options for drawings, image formats and the memory budget."""

import io
import subprocess
import sys
import unittest

import numpy as np
from PIL import Image

import kerf

SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20">{}'
    '<rect id="box" x="10" y="4" width="8" height="6" stroke="red" stroke-width="2"/></svg>'
)


class OptionsTest(unittest.TestCase):
    def test_element_and_style_sheet(self):
        svg = kerf.parse_svg(SVG.format('<circle r="99"/>'), element_id="box", style_sheet="rect { fill: blue }")
        np.testing.assert_allclose(svg.drawing.compute_content_bounds(), [9, 3, 19, 11])
        self.assertEqual(np.asarray(kerf.draw(svg))[[0, 7], [0, 14]].tolist(), [[0, 0, 0, 0], [0, 0, 255, 255]])

    def test_font_options(self):
        def render_text(attributes, **options):
            return np.asarray(kerf.draw(kerf.parse_svg(SVG.format(f'<text y="15" {attributes}>im</text>'), **options)))

        expected = render_text('font-family="Liberation Mono" font-size="19"')
        np.testing.assert_array_equal(render_text("", font_family="Liberation Mono", font_size=19), expected)
        np.testing.assert_array_equal(
            render_text('font-family="serif"', generic_families={"serif": "Liberation Mono"}, font_size=19), expected
        )
        with self.assertRaisesRegex(kerf.Error, "before the first text"):
            kerf.set_font_sources([])

    def test_font_sources(self):
        code = "import kerf; kerf.set_font_sources([], use_system_fonts=False); kerf.parse_script('text(\"a\");')"
        self.assertIn("no font", subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr)

    def test_image_formats(self):
        frame = kerf.draw(SVG.format(""))
        for name in "png", "jpeg", "webp":
            stream = io.BytesIO()
            frame.save(stream, name, dpi=254, quality=100, compression_level=9)
            image = Image.open(stream)
            self.assertEqual((image.format, image.size), (name.upper(), (40, 20)))
            self.assertEqual(image.info.get("dpi"), None if name == "webp" else (254, 254))
        with self.assertRaisesRegex(kerf.Error, "quality must be in"):
            frame.save(io.BytesIO(), "jpeg", quality=0)

    def test_memory_limit_applies_only_to_kerf(self):
        with kerf.MemoryLimit(kerf.get_memory_usage() + (30 << 20)):
            with self.assertRaisesRegex(kerf.Error, "over the memory limit"):
                kerf.parse_script("x = rands(0, 1, 1e7);")
            with self.assertRaisesRegex(kerf.Error, "over the memory limit"):
                kerf.draw(SVG.format(""), width=5000)
            self.assertEqual(np.ones(1 << 26, np.uint8).sum(), 1 << 26)
        with kerf.MemoryLimit("64G"):
            self.assertEqual(np.asarray(kerf.draw(SVG.format(""), width=5000)).shape, (2500, 5000, 4))
