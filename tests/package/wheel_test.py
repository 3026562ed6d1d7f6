"""The wheel in build-wheel/dist must need nothing of the system but Python and the C and C++ runtimes."""

import io
import os
import re
import sys
import zipfile
from base64 import b64encode
from unittest import mock

from cli.support import SVG_TEMPLATE
from PIL import Image

from package.manual import ROOT
from package.support import ConsumerProjectTest

SYSTEM_LIBRARY_PATTERN = r"ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z)\.so"
RENDER_SCRIPT = """
import sys, numpy
def list_libraries():
    return {line.split()[-1] for line in open("/proc/self/maps") if ".so" in line}
python_libraries = list_libraries()
import kerf
for name in sys.argv[1:]:
    kerf.draw(name, width=200).save(name + ".png")
print(*list_libraries() - python_libraries)
"""
# An exception that leaves a parallel task must not disable the memory checks of that thread.
ERROR_SCRIPT = """
import kerf
for source in 3 * ["for (i = [1:8]) hull() { sphere(i, $fn = 5000); cube(1); }"] + ["x = rands(0, 1, 1e8);"]:
    try:
        with kerf.MemoryLimit("500M"):
            kerf.parse_script(source)
    except kerf.Error as error:
        print(error)
"""


def make_image_element(image_format, x):
    data = io.BytesIO()
    Image.new("RGB", (8, 8), (0, 0, 255)).save(data, image_format)
    url = f"data:image/{image_format};base64,{b64encode(data.getvalue()).decode()}"
    return f'<image x="{x}" width="20" height="20" href="{url}"/>'


class WheelTest(ConsumerProjectTest):
    def setUp(self):
        super().setUp()
        (self.wheel,) = (ROOT / "build-wheel/dist").glob("kerf-*manylinux*.whl")

    def assert_samples_are_drawn(self):
        self.assertGreater((self.read_image("text.scad.png")[..., 2] < 100).mean(), 0.01)
        drawing = self.read_image("text.svg.png")
        self.assertGreater((drawing[30:, :, 3] > 200).mean(), 0.02)
        self.assertGreater(drawing[10, [10, 30], 2].min(), 240)
        for image in self.directory.glob("*.png"):
            image.unlink()

    def test_draws_text_and_images_without_system_fonts_or_libraries(self):
        self.run_command(sys.executable, "-m", "venv", "venv")
        self.run_command("venv/bin/pip", "install", self.wheel)
        (self.directory / "text.scad").write_text('linear_extrude(2) text("kerf");')
        body = make_image_element("png", 0) + make_image_element("jpeg", 20) + '<text y="90" font-size="60">kerf</text>'
        (self.directory / "text.svg").write_text(SVG_TEMPLATE.format('width="200" height="100"', body))
        self.enterContext(mock.patch.dict(os.environ, FONTCONFIG_FILE="missing", XDG_CACHE_HOME=str(self.directory)))

        self.run_command("venv/bin/kerf", "text.scad", "text.svg", "-o", "{name}.png", "--strict")
        self.assert_samples_are_drawn()
        libraries = set(self.run_command("venv/bin/python", "-c", RENDER_SCRIPT, "text.scad", "text.svg").split())
        self.assert_samples_are_drawn()
        self.assertTrue(any("kerf.libs/libharfbuzz" in path for path in libraries), libraries)
        for path in libraries:
            if "/site-packages/" not in path and "python" not in path:
                self.assertRegex(path, SYSTEM_LIBRARY_PATTERN)
        self.assertRegex(self.run_command("venv/bin/python", "-c", ERROR_SCRIPT), r"^(.+\n){3}.*over the memory limit")

    def test_command_runs_without_python_and_keeps_its_name(self):
        self.run_command(sys.executable, "-m", "pip", "install", "--no-deps", "--target", "a [1]", self.wheel)
        launcher = self.directory / "a [1]/bin/kerf"
        self.assertEqual(launcher.read_bytes()[:4], b"\x7fELF")
        (self.directory / "resvg").symlink_to(launcher)
        (self.directory / "a.svg").write_text(SVG_TEMPLATE.format('width="10.4" height="10.4"', ""))
        for program, expected_size in (launcher, 11), ("./resvg", 10):
            self.run_command(program, "a.svg", "out.png")
            self.assertEqual(len(self.read_image()), expected_size)

    def test_has_the_license_of_each_library(self):
        with zipfile.ZipFile(self.wheel) as wheel:
            names = wheel.namelist()
            licenses = {
                name.split("/licenses/")[1]: wheel.read(name) for name in names if re.search("/licenses/.*[^/]$", name)
            }
        for name in names:
            if library := re.match(r"kerf(?:\.libs|/lib/system)/(lib[a-z]+)", name):
                self.assertIn(library[1].encode(), licenses["SOURCES"])
        for package in "fonts-liberation", "libharfbuzz", "libhwy", "libisal", "libwebp", "nanobind":
            (text,) = (text for name, text in licenses.items() if name.startswith(package))
            self.assertIn(b"copyright", text.lower())
        self.assertIn(b"LESSER GENERAL PUBLIC", licenses["common-licenses/LGPL-2.1"])

    def test_has_a_stub_for_each_library_that_is_loaded_on_first_use(self):
        with zipfile.ZipFile(self.wheel) as wheel:
            names = wheel.namelist()
            module = wheel.read(next(name for name in names if re.fullmatch(r"kerf/_core.*\.so", name)))
        lazy_pattern = rb"\0(lib[a-z0-9]+\.so\.\d+)(?=\0)"
        sonames = {soname.decode() for soname in re.findall(lazy_pattern, module)}
        self.assertIn("libspng.so.0", sonames)
        for soname in sonames:
            is_linked = any(name.startswith("kerf.libs/" + soname.split(".")[0] + "-") for name in names)
            if not is_linked and not re.match(SYSTEM_LIBRARY_PATTERN + "|libcuda", soname):
                self.assertIn("kerf/lib/" + soname, names)
