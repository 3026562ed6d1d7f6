"""Several inputs in one invocation."""

import os
import pty
import subprocess

import numpy as np

from cli.support import CUBE, RECTANGLE_SVG, KerfTest


class BatchTest(KerfTest):
    def write_files(self, files):
        for name, text in files.items():
            (self.directory / name).parent.mkdir(exist_ok=True)
            (self.directory / name).write_text(text)
        return list(files)

    def test_mixed_batch_matches_single_renders(self):
        names = self.write_files(
            {"a.csg": CUBE, "b.svg": RECTANGLE_SVG, "c.scad": "sphere();"}
            | {f"{i}.svg": RECTANGLE_SVG for i in range(20)}
        )
        self.assertIn("rendered 23 of 23", self.run_kerf(*names, "-o", "new/{stem}.png", "--size=80"))
        for name in names[:4]:
            self.run_kerf(name, "-o", "out.png", "--size=80")
            np.testing.assert_array_equal(self.read_image(), self.read_image(f"new/{name.split('.')[0]}.png"))
        self.assertEqual([self.read_image(f"new/{stem}.png").shape[:2] for stem in "ab"], [(80, 80), (40, 80)])

    def test_invalid_input_or_output_conflict_fails_only_that_input(self):
        names = self.write_files({"bad.svg": "<svg", "one/a.svg": RECTANGLE_SVG, "two/a.csg": CUBE, "z.csg": CUBE})
        messages = self.run_kerf(*names, "missing.csg", "-o", "{stem}.png", expected_status=1)
        for expected in "bad.svg:1", "missing.csg", "two/a.csg: path 'a.png' is used twice", "rendered 2 of 5":
            self.assertIn(expected, messages)
        self.assertEqual(self.read_image("a.png").shape, (48, 96, 4))
        self.assertEqual(self.read_image("z.png").shape, (512, 512, 3))
        self.assertIn("{stem}", self.run_kerf(*names, "-o", "out.png", expected_status=2))

    def test_progress_bar_requires_a_terminal(self):
        arguments = *self.write_files({"a.svg": RECTANGLE_SVG, "b.svg": RECTANGLE_SVG}), "-o", "{stem}.png"
        self.assertNotIn("1 of 2", self.run_kerf(*arguments))
        controller_fd, terminal_fd = pty.openpty()
        subprocess.run([os.environ["KERF"], *arguments], cwd=self.directory, stderr=terminal_fd, check=True)
        self.assertRegex(os.read(controller_fd, 4096), rb"\[#+ +\] 1 of 2")
        os.close(controller_fd)
        os.close(terminal_fd)
