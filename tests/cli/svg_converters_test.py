"""Calls kerf as scripts call resvg and rsvg-convert. Expected sizes are those of resvg 0.47 and rsvg-convert 2.62."""

import gzip
import io
import os
import shutil
import subprocess

import numpy as np
from PIL import Image

from cli.support import CUBE, RECTANGLE_SVG, SVG_TEMPLATE, KerfTest

SHAPES_SVG = SVG_TEMPLATE.format(
    'width="100.4" height="50" viewBox="0 0 200.8 100"',
    '<style>.blue { fill: blue }</style><g opacity=".5" transform="translate(10)" fill="lime">'
    '<rect id="box" x="20" y="20" width="40" height="20" stroke="red" stroke-width="8"/></g>'
    '<circle id="disc" class="blue" cx="150" cy="50" r="20"/><rect x="100" width="10" height="10" style="fill: black"/>'
    '<rect x="110" width="10" height="10" fill="black"/><defs><rect id="unused" width="9" height="9"/></defs>',
)
BLACK, BLUE, YELLOW = [0, 0, 0, 255], [0, 0, 255, 255], [255, 255, 0, 255]


def make_text_svg(attributes=""):
    return SVG_TEMPLATE.format('width="200" height="40"', f'<text y="30" {attributes}>Hamburg</text>')


class SvgConvertersTest(KerfTest):
    def setUp(self):
        super().setUp()
        (self.directory / "a.svg").write_text(SHAPES_SVG)
        for program in "kerf", "resvg", "rsvg-convert":
            (self.directory / program).symlink_to(os.environ["KERF"])

    def run_program(self, command, content=b"", expected_status=0, **environment):
        """Runs `command`, a string of arguments without spaces, with `content` in a pipe as its standard input."""
        result = subprocess.run(
            f"./{command}".split(), cwd=self.directory, input=content, capture_output=True, env=os.environ | environment
        )
        self.assertEqual(result.returncode, expected_status, result.stderr)
        return result

    def convert(self, command, content=b"", **environment):
        """Returns the pixels of the image that `command` writes to its standard output."""
        return np.asarray(Image.open(io.BytesIO(self.run_program(command, content, **environment).stdout)))

    def render_text(self, flags, attributes=""):
        return self.convert(f"kerf - -c {flags}", make_text_svg(attributes).encode())

    def test_sizes(self):
        for command, expected_size in [
            ("kerf -w 64 -h 64", (64, 32)),
            ("kerf -h33 -a", (67, 33)),
            ("kerf -z 2 -w 300", (201, 100)),
            ("kerf -z 2 -w 30", (30, 15)),
            ("resvg", (100, 50)),
            ("resvg -h 33", (66, 33)),
            ("resvg -w 64 -h 64", (64, 32)),
            ("resvg -z 1.5", (150, 75)),
            ("resvg -z 2 -w 300", (300, 150)),
            ("resvg --export-id disc", (20, 20)),
            ("resvg --export-id disc --export-area-page", (100, 50)),
            ("resvg --export-area-drawing", (73, 35)),
            ("rsvg-convert", (101, 50)),
            ("rsvg-convert -h 33", (67, 33)),
            ("rsvg-convert -w 64 -h 64", (64, 64)),
            ("rsvg-convert -a -w 64 -h 64", (64, 32)),
            ("rsvg-convert -z 1.5", (151, 75)),
            ("rsvg-convert -x 2 -y 3", (201, 150)),
            ("rsvg-convert -w 1in -d 300 -p 300", (300, 150)),
            ("rsvg-convert --page-width 200 --page-height 100", (200, 100)),
        ]:
            with self.subTest(command):
                self.assertEqual(self.convert(f"{command} a.svg -c").shape[1::-1], expected_size)

    def test_operands_and_streams(self):
        expected = self.convert("kerf a.svg -w 40 -o -")
        for command in "kerf -w 40 a.svg out.png", "resvg -w 40 - out.png", "rsvg-convert -w 40 -o out.png":
            self.run_program(command, SHAPES_SVG.encode())
            np.testing.assert_array_equal(self.read_image(), expected, command)
            (self.directory / "out.png").unlink()
        for command in [
            "kerf -w 40",
            "kerf -w 40 -f png a.svg",
            "kerf -w 40 /dev/stdin -c",
            "resvg -w 40 - -c",
            "rsvg-convert -w 40 -u -b none",
            "rsvg-convert --width=40 --format=PNG a.svg",
        ]:
            np.testing.assert_array_equal(self.convert(command, SHAPES_SVG.encode()), expected, command)
        self.assertIn(b"-c for the standard output", self.run_program("resvg a.svg", expected_status=2).stderr)

    def test_svg_is_recognized_by_its_contents(self):
        expected = self.convert("kerf a.svg -c")
        prolog = f'<?xml version="1.0"?>\n<!-- {"<html> " * 999}-->\n'
        for name, content in [
            ("plain", SHAPES_SVG.encode()),
            ("prolog.xml", (prolog + SHAPES_SVG).encode("utf-8-sig")),
            ("doctype.tmp", b"<!DOCTYPE svg [<!ENTITY a 'b'>]>" + SHAPES_SVG.encode()),
            ("wide.txt", SHAPES_SVG.encode("utf-16")),
            ("a.svg.gz", gzip.compress(SHAPES_SVG.encode())),
            ("misnamed.stl", SHAPES_SVG.encode()),
        ]:
            (self.directory / name).write_bytes(content)
            np.testing.assert_array_equal(self.convert(f"kerf {name} -c"), expected, name)
            np.testing.assert_array_equal(self.convert("kerf - -c", content), expected, name)
        self.assertEqual(self.convert("kerf - -c", f"// <svg>\n{CUBE}".encode()).shape, (512, 512, 3))

    def test_exported_element_keeps_only_its_inherited_style(self):
        image = self.convert("rsvg-convert -i #box -z 2 a.svg")
        self.assertEqual(image.shape, (28, 48, 4))
        self.assertEqual(
            image[[0, 14, -1], [0, 24, -1]].tolist(), [[255, 0, 0, 255], [0, 255, 0, 255], [255, 0, 0, 255]]
        )
        page = self.convert("kerf --export-id disc --export-area-page a.svg -c")
        self.assertEqual(Image.fromarray(page).getbbox(), (65, 15, 86, 35))
        for element_id, message in ("absent", b"no element has the id 'absent'"), ("unused", b"draws nothing"):
            self.assertIn(message, self.run_program(f"kerf -i {element_id} a.svg -c", expected_status=1).stderr)

    def test_trim_fits_the_painted_pixels(self):
        stroke = 'fill="none" stroke="red" stroke-width="12"'
        for body in [
            '<path d="M40 90C60-20 140 180 160 60z"/>',
            f'<path d="M40 150L100 40l50 120" {stroke}/>',
            f'<path d="M40 150L100 40l9 120" {stroke}/>',
            f'<path d="M40 150L100 40l50 120" {stroke} stroke-linejoin="round" stroke-linecap="square"/>',
            f'<path d="M40 50q60 99 90-9" {stroke} stroke-linecap="round" transform="skewX(20)"/>',
            '<clipPath id="c"><circle cx="70" cy="90" r="33"/></clipPath><path d="M0 0h99v99H0z" clip-path="url(#c)"/>',
            '<circle cx="190" cy="90" r="30"/>',
        ]:
            content = SVG_TEMPLATE.format('width="200" height="200"', body).encode()
            left, top, right, bottom = Image.fromarray(self.convert("kerf - -c -z 2", content)).getbbox()
            for flag in "--trim", "--export-area-drawing":
                size = self.convert(f"kerf - -c -z 2 {flag}", content).shape[:2]
                np.testing.assert_allclose(size, (bottom - top, right - left), atol=1, err_msg=body)

    def test_canvas_clips_the_page(self):
        content = SVG_TEMPLATE.format('width="10" height="10"', '<circle r="99"/>').encode()
        image = self.convert("rsvg-convert --page-width 50 --page-height 40 --left 5 --top 8 -w 20", content)
        self.assertEqual(Image.fromarray(image).getbbox(), (5, 8, 25, 28))

    def test_style_sheet_precedence(self):
        for css, expected in [
            ("#disc, svg > rect { fill: yellow }", [BLUE, BLACK, YELLOW]),
            ("\ufeffcircle, rect { fill: yellow !important }", [YELLOW] * 3),
        ]:
            (self.directory / "a.css").write_text(css, encoding="utf-8")
            self.assertEqual(self.convert("kerf -s a.css a.svg -c")[[25, 2, 2], [75, 52, 57]].tolist(), expected)
        edges = self.convert("resvg --shape-rendering crispEdges -i disc a.svg -c")
        self.assertEqual(np.unique(edges[..., 3]).tolist(), [0, 255])

    def test_languages(self):
        choices = '<rect width="1" height="1" systemLanguage="de" fill="blue"/><rect width="1" height="1"/>'
        content = SVG_TEMPLATE.format('width="1" height="1"', f"<switch>{choices}</switch>").encode()
        for command, expected in [
            ("kerf - -c", BLACK),
            ("resvg --languages ru,de-AT - -c", BLUE),
            ("rsvg-convert -l en-US,fr;q=0.5", BLACK),
            ("rsvg-convert", BLUE),
        ]:
            self.assertEqual(self.convert(command, content, LANGUAGE="de_DE:fr")[0, 0].tolist(), expected, command)

    def test_resources_directory(self):
        (self.directory / "images").mkdir()
        Image.new("RGB", (1, 1), "blue").save(self.directory / "images/dot.png")
        content = SVG_TEMPLATE.format('width="1" height="1"', '<image href="dot.png"/>').encode()
        self.assertEqual(self.convert("resvg --resources-dir images - -c", content)[0, 0].tolist(), BLUE)

    def test_font_options(self):
        np.testing.assert_array_equal(self.render_text("--font-size 23"), self.render_text("", 'font-size="23"'))
        np.testing.assert_array_equal(
            self.convert("resvg - -c", make_text_svg().encode()), self.render_text("--font-size 12")
        )
        expected = self.render_text("", 'font-family="LiberationMono"')
        self.assertFalse(np.array_equal(self.render_text(""), expected))
        np.testing.assert_array_equal(self.render_text("--font-family LiberationMono"), expected)
        np.testing.assert_array_equal(
            self.render_text("--serif-family LiberationMono", 'font-family="serif"'), expected
        )
        (self.directory / "fonts/nested").mkdir(parents=True)
        font = subprocess.check_output(["fc-match", "-f", "%{file}", "Liberation Mono"], text=True)
        shutil.copy(font, self.directory / "fonts/nested/a.ttf")
        for flag in "--use-fonts-dir fonts", "--use-font-file fonts/nested/a.ttf":
            np.testing.assert_array_equal(self.render_text(f"--skip-system-fonts {flag}"), expected)
        self.assertIn(b"no such font", self.run_program("kerf a.svg -c --use-fonts-dir no", expected_status=2).stderr)

    def test_unsupported_requests_are_named(self):
        for command, message in [
            ("kerf a.svg -o a.pdf", "format 'pdf' is not supported"),
            ("kerf a.svg a.tiff", "format 'tiff' is not supported"),
            ("rsvg-convert -f eps a.svg", "format 'eps' is not supported"),
            ("rsvg-convert -d 72 -p 96 a.svg", "one resolution"),
            ("resvg --query-all a.svg", "--query-all: this option is not supported"),
            ("kerf -w 2em a.svg -c", "got '2em'"),
        ]:
            self.assertIn(message, self.run_program(command, expected_status=2).stderr.decode())

    def test_help(self):
        for command in "kerf -h", "kerf -h a.svg", "rsvg-convert -?":
            text = self.run_program(command).stdout.decode()
            for expected in "--font-size", "--section SIDE[:AT]", ".stl", ".glb", "--max-memory", ".webp":
                self.assertIn(expected, text)
        self.assertEqual(self.convert("kerf - -c --imgsize=80x60", CUBE.encode()).shape, (60, 80, 3))
        self.assertEqual(self.convert("kerf - -c -d 300", RECTANGLE_SVG.encode()).shape, (48, 300, 4))
