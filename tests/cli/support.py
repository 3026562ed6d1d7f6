"""Runs the command named by $KERF as a user would, and reads its files with Pillow and NumPy."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from PIL import Image

TOP_VIEW_FLAGS = ["--camera=0,0,0,0,0,0,100", "--projection=o"]
CUBE = "cube(size = [10, 10, 10], center = true);"
SPHERE_MINUS_CUBE = f"difference() {{ sphere(r = 6.5, $fn = 40); {CUBE} }}"
SVG_TEMPLATE = '<svg xmlns="http://www.w3.org/2000/svg" {}>{}</svg>'
RECTANGLE_SVG = SVG_TEMPLATE.format(
    'width="1in" height="48"', '<rect width="50%" height="100%" fill="#0a0" opacity="0.4"/>'
)


class KerfTest(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def run_kerf(self, *arguments, expected_status=0, **options):
        """Runs the command in the test's directory, checks its exit status, and returns its stderr."""
        command = [os.environ["KERF"], *arguments]
        result = subprocess.run(command, cwd=self.directory, capture_output=True, text=True, **options)
        self.assertEqual(result.returncode, expected_status, result.stderr)
        return result.stderr

    def render_source(self, source, *flags, name="model.csg", expected_status=0):
        """Writes `source` to the file `name`, renders it to out.png, and returns stderr."""
        (self.directory / name).write_text(source)
        return self.run_kerf(name, "-o", "out.png", *flags, expected_status=expected_status)

    def read_image(self, name="out.png"):
        """Verifies the image file `name`, and returns its pixels as an array."""
        with Image.open(self.directory / name) as image:
            image.verify()
        with Image.open(self.directory / name) as image:
            return np.asarray(image)
