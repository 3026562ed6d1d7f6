"""Image files in a drawing: color profiles, and collections of photos."""

import struct

import numpy as np
from PIL import Image

from cli.support import SVG_TEMPLATE, KerfTest


def make_linear_profile():
    """Returns an ICC profile with the primaries of sRGB and a linear tone curve."""

    def pack_xyz(*values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(value * 65536) for value in values))

    white = pack_xyz(0.9642, 1, 0.8249)
    tags = {
        b"wtpt": white,
        b"rXYZ": pack_xyz(0.4361, 0.2225, 0.0139),
        b"gXYZ": pack_xyz(0.3851, 0.7169, 0.0971),
        b"bXYZ": pack_xyz(0.1431, 0.0606, 0.7141),
    } | dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), b"curv" + bytes(8))
    table, data = struct.pack(">I", len(tags)), b""
    data_offset = 132 + 12 * len(tags)
    for name, content in tags.items():
        table += name + struct.pack(">2I", data_offset + len(data), len(content))
        data += content
    header = struct.pack(">I4xI12s12x4s28x", data_offset + len(data), 0x02100000, b"mntrRGB XYZ ", b"acsp") + white[8:]
    return header.ljust(128, b"\0") + table + data


class LinkedImagesTest(KerfTest):
    def render_body(self, body, *flags):
        """Renders a page of 120 by 90 pixels, which must give no warning, and returns its pixels."""
        page = SVG_TEMPLATE.format('width="120" height="90"', body)
        self.render_source(page, "--strict", *flags, name="page.svg")
        return self.read_image().astype(int)

    def test_color_profile_applies_to_straight_alpha_in_each_format(self):
        linear = np.array([20, 100, 200])
        expected = 255 * (1.055 * (linear / 255) ** (1 / 2.4) - 0.055)
        for name, alpha in (("a.png", [128]), ("a.webp", [128]), ("a.jpg", [])):
            image = Image.new("RGBA" if alpha else "RGB", (8, 8), (*linear.tolist(), *alpha))
            image.save(self.directory / name, icc_profile=make_linear_profile(), lossless=True, quality=100)
            pixel = self.render_body(f'<image href="{name}" width="90" height="90"/>')[40, 40]
            np.testing.assert_allclose(pixel, [*expected, *(alpha or [255])], atol=3, err_msg=name)

    def test_photos_over_the_decoded_pixel_limit_are_all_drawn(self):
        photo = Image.new("L", (4032, 3024), 200)
        photo.save(self.directory / "photo.jpg")
        body = ""
        for index in range(12):
            (self.directory / f"{index}.jpg").write_bytes((self.directory / "photo.jpg").read_bytes())
            position = f'x="{index % 4 * 30}" y="{index // 4 * 30}"'
            body += f'<image href="{index}.jpg" {position} width="30" height="30" preserveAspectRatio="none"/>'
        np.testing.assert_allclose(self.render_body(body), np.full((90, 120, 4), [200, 200, 200, 255]), atol=1)

    def test_enlarged_page_shows_full_resolution(self):
        stripes = np.tile(np.array([0, 255], np.uint8), (2700, 1800))
        Image.fromarray(stripes).save(self.directory / "stripes.png", compress_level=1)
        body = '<image href="stripes.png" width="120" height="90"/>'
        np.testing.assert_allclose(self.render_body(body)[..., 0], 128, atol=1)
        np.testing.assert_array_equal(self.render_body(body, "--width=3600")[1000, :, 0], stripes[0])
