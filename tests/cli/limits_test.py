"""An input that exceeds a limit fails within a small memory budget, and the error names the limit."""

import gzip
import io
import math
import random
import struct
import zipfile
import zlib

from cli.support import CUBE, SVG_TEMPLATE, KerfTest

MEBIBYTE = 1 << 20
SMALL_BUDGET = "--max-memory=100M"


def make_svg(body):
    return SVG_TEMPLATE.format('width="99" height="99"', body)


def make_polygon(points):
    return f"polygon(points = {[list(point) for point in points]});"


def make_star_polygon(vertex_count):
    generator = random.Random(1)
    polar = [(generator.uniform(30, 99), math.tau * i / vertex_count) for i in range(vertex_count)]
    return make_polygon((radius * math.cos(angle), radius * math.sin(angle)) for radius, angle in polar)


def make_3mf(resources, build_object_id):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        build = f'<build><item objectid="{build_object_id}"/></build>'
        archive.writestr("3D/3dmodel.model", f"<model><resources>{resources}</resources>{build}</model>")
    return file.getvalue()


def make_assembly(object_id, component_id, copy_count):
    components = f'<component objectid="{component_id}"/>' * copy_count
    return f'<object id="{object_id}"><components>{components}</components></object>'


def make_png_header(width, height):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + chunk + struct.pack(">I", zlib.crc32(chunk))


class LimitsTest(KerfTest):
    def assert_rejected(self, name, content, expected_message, *flags):
        with self.subTest(expected_message):
            if content is not None:
                (self.directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
            messages = self.run_kerf(
                name, "-o", "out.png", "--threads=2", "--device=cpu", "--max-memory=600M", *flags, expected_status=1
            )
            self.assertIn(expected_message, messages)
            self.assertFalse((self.directory / "out.png").exists())

    def test_input_sizes(self):
        with open(self.directory / "holes.stl", "wb") as sparse:
            sparse.truncate(2 << 30)
        self.assert_rejected("holes.stl", None, "limit of 2 GiB")
        self.assert_rejected("a.svg", SVG_TEMPLATE.format('width="1e6" height="9"', ""), "must be at most 32768 pixels")

    def test_archives(self):
        archive = make_3mf("", 1)
        size_offset = archive.index(b"PK\1\2") + 24
        self.assert_rejected(
            "a.3mf",
            archive[:size_offset] + struct.pack("<I", 2 << 30) + archive[size_offset + 4 :],
            "2 GiB for a file in the archive",
        )
        self.assert_rejected(
            "a.3mf",
            archive[:size_offset] + struct.pack("<I", 9) + archive[size_offset + 4 :],
            "exceeds its declared size",
        )
        self.assert_rejected("a.3mf", make_3mf(make_assembly(1, 1, 1), 1), "levels, over the limit of 64")
        doubling = "".join(make_assembly(n + 1, n, 2) for n in range(30))
        self.assert_rejected("a.3mf", make_3mf('<object id="0"/>' + doubling, 30), "objects, over the limit of 1000000")

    def test_counts_in_models(self):
        self.assert_rejected("a.csg", "circle($fn = 1e9);", "limit of 100000")
        self.assert_rejected("a.csg", "hull() sphere($fn = 5000);", "limit of 2000")
        for node in [
            "linear_extrude(height = 1, twist = 9, slices = 1e9) square();",
            "linear_extrude(height = 1, twist = 1e30) square();",
            "linear_extrude(height = 1, twist = 9, segments = 1e9) square();",
            "rotate_extrude($fn = 9999) multmatrix([[1, 0, 0, 5]]) circle($fn = 9999);",
        ]:
            self.assert_rejected("a.csg", node, " vertices, with ")
        offset = "offset(r = 1, $fn = 99999) " + make_star_polygon(999)
        self.assert_rejected("a.csg", offset, "over the memory limit", SMALL_BUDGET)
        star = "linear_extrude(height = 1) " + make_star_polygon(999)
        self.assert_rejected("a.csg", f"minkowski() {{ {star} {star} }}", "pairs of convex pieces are over the limit")
        self.assert_rejected(
            "a.csg", f"minkowski() {{ {make_star_polygon(2999)} {make_star_polygon(2999)} }}", "pairs of convex pieces"
        )
        nested = f"hull() {'difference() { intersection() {' * 300}{CUBE}{(CUBE + '}') * 600}"
        self.assert_rejected("a.csg", nested, "limit of 200 deep")
        self.assert_rejected("a.csg", make_polygon([(0, 0), (1e30, 0), (9, 1e20), (0, 1e30)]), "limit of 1e18")

    def test_self_intersecting_polygons(self):
        generator = random.Random(1)
        random_polygon = make_polygon((generator.random(), generator.random()) for _ in range(9999))
        self.assert_rejected("a.csg", random_polygon, "cross or touch more often than the limit of 2000000")
        fan = make_polygon(point for i in range(20_000) for point in [(0, 0), (9, i), (9, abs(i - 1.5))])
        self.assert_rejected("a.csg", fan, "pairs of densely clustered edges are over the limit")

    def test_imported_files(self):
        (self.directory / "wide.dat").write_text("0 " * 9999 + "\n0" * 9999)
        self.assert_rejected("a.csg", 'surface(file = "wide.dat");', "heights are over the limit of 5000000")
        (self.directory / "huge.png").write_bytes(make_png_header(99999, 99999))
        self.assert_rejected("a.csg", 'surface(file = "huge.png");', "heights are over the limit of 5000000")
        (self.directory / "long.png").write_bytes(make_png_header(2 * MEBIBYTE, 2))
        self.assert_rejected("a.csg", 'surface(file = "long.png");', "rows are over the limit")
        blocks = "0 BLOCK 2 a 0 LINE 11 1 " + "0 INSERT 2 a " * 40
        self.assert_rejected("a.dxf", "\n".join([*blocks.split(), "0", "ENDBLK", "0", "INSERT", "2", "a"]), "64 deep")
        self.assert_rejected("a.csg", 'import("a.dxf");', "segment count of the drawing is over the limit of 5000000")

    def test_visible_dash_count(self):
        strokes = f'<path d="M0 50{"h99h-99" * 300_000}" stroke="red" stroke-dasharray="0.2"/>'
        self.assert_rejected("a.svg", make_svg(strokes), "million dashes, over the limit of 100 million")
        self.render_source(make_svg('<path d="M-1e9 50H1e9" stroke="red" stroke-dasharray="2"/>'), name="far.svg")

    def test_expansion_in_drawings(self):
        entities = "".join(f'<!ENTITY a{n + 1} "&a{n};&a{n};&a{n};">' for n in range(25))
        doctype = f'<!DOCTYPE svg [<!ENTITY a0 "<g/>">{entities}]>'
        self.assert_rejected("a.svg", doctype + make_svg("&a25;"), "entity expansion exceeds the limit")
        uses = "".join(f'<g id="a{n + 1}"><use href="#a{n}"/><use href="#a{n}" x="1"/></g>' for n in range(40))
        self.assert_rejected("a.svg", make_svg('<circle id="a0" r="1"/>' + uses), "exceeds the limit of 50000000")
        self.assert_rejected(
            "a.svg", make_svg('<use id="a0" href="#a40"/>' + uses), "limit of 500000 distinct instances"
        )
        self.assert_rejected(
            "a.svg", make_svg('<circle id="a0" r="1" filter="blur(1px)"/>' + uses), "limit of 1000000 times"
        )
        rotated_uses = [f'<use href="#a{n}"/><use href="#a{n}" transform="rotate({1.37**n})"/>' for n in range(24)]
        rotated_groups = "".join(f'<g id="a{n + 1}">{pair}</g>' for n, pair in enumerate(rotated_uses))
        self.assert_rejected(
            "a.svg", make_svg('<circle id="a0" r="1"/>' + rotated_groups), "different scales and angles"
        )
        self.assert_rejected("a.svg", make_svg("<g>" * 9999), "nesting depth exceeds the limit of 1000")
        elements = gzip.compress(b"<svg>") + gzip.compress(b"<g/>" * MEBIBYTE) * 17
        self.assert_rejected("a.svgz", elements, "element count exceeds the limit of 16000000")
