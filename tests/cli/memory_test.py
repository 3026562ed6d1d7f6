"""`--max-memory` bounds the whole process."""

import gzip
import os
import resource
import subprocess
import unittest

from cli.support import CUBE, SVG_TEMPLATE, KerfTest

RUNAWAY_SCRIPT = "function f(v) = f(concat(v, v));\nx = f([1]);"
PATTERN = '<pattern id="p{0}" width="1" height="1"><rect width="{0}" height="9"/></pattern>'
PATTERN_USE = '<rect width="2000" height="2000" fill="url(#p{0})"/>'
IS_SANITIZED = bool(os.environ.get("KERF_SANITIZED"))


class MemoryTest(KerfTest):
    def assert_over_limit(self, name, content, expected_pattern, *flags):
        with self.subTest(expected_pattern):
            (self.directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
            command = [os.environ["KERF"], name, "-o", "out.png", "--max-memory=150M", "--threads=2", *flags]
            with subprocess.Popen(command, cwd=self.directory, stderr=subprocess.PIPE, text=True) as process:
                messages = process.stderr.read()
                _, status, usage = os.wait4(process.pid, 0)
            self.assertEqual(os.waitstatus_to_exitcode(status), 1, messages)
            self.assertRegex(messages, f"kerf: error: {expected_pattern}.*--max-memory")
            self.assertIn("over the memory limit of 150 MiB", messages)
            self.assertFalse((self.directory / "out.png").exists())
            # The peak also counts the pages of the program's files.
            if not IS_SANITIZED:
                self.assertLess(usage.ru_maxrss >> 10, 200)

    def test_evaluation(self):
        self.assert_over_limit("a.scad", RUNAWAY_SCRIPT, r"a.scad:\d:\d+: .* MiB for a list")
        self.assert_over_limit("a.scad", "\nx = [for (i = [1:9e5], j = [i:9e5]) [i, j]];", "a.scad:2:")

    def test_nested_loops_are_refused_before_they_run(self):
        for source, iteration_count in [
            ("x = [for (i = [1:1e5], j = [1:1e5]) [i, j]];", 10**10),
            ("v = rands(0, 1, 1e5); x = [for (a = v) [for (j = [0:len(v) - 1]) a * j]];", 10**10),
            ("for (x = [1:999], y = [1:999]) { for (z = [1:999]) translate([x, y, z]) cube(); }", 999**3),
        ]:
            self.assert_over_limit("a.scad", source, f"a.scad:1:.* for {iteration_count} iterations of nested loops")
        self.assert_over_limit("a.scad", "v = rands(0, 1, 1e5); x = [for (a = v) [a]] * [v];", "a.scad:1:.*a matrix")

    def test_loops_that_only_begin_like_large_ones_are_not_refused(self):
        for expression, expected_length in [
            ("[for (i = [1:9e3], j = [1:i == 1 ? 9e3 : 1]) j]", 17999),
            ("[for (i = [1:9e3]) if (i < 3) for (j = [1:9e3]) j]", 18000),
            ("[for ($i = [1:9e3], j = [1:count()]) j]", 17999),
            ("concat([for (i = [1:9e3], j = [], k = [1:9e3]) k], [for (j = [1:9e3]) j])", 9000),
        ]:
            source = f"function count() = $i == 1 ? 9e3 : 1; echo(len({expression})); cube();"
            self.assertIn(f"ECHO: {expected_length}", self.render_source(source, "--max-memory=600M", name="a.scad"))

    def test_geometry(self):
        self.assert_over_limit(
            "a.scad", "\nlinear_extrude(1, twist = 9, slices = 1e7) square();", r"a.scad:2:1: .* GiB for \d+ vertices"
        )
        twists = "for (i = [1:9999]) linear_extrude(1, twist = i, slices = 99) circle($fn = 20);"
        self.assert_over_limit("a.scad", twists, "a.scad:1:")

    def test_files(self):
        self.assert_over_limit("a.csg", 'surface(file = "/dev/zero");', "a.csg:1:1: surface", "--allow-dir=/dev")
        self.assert_over_limit("a.svgz", gzip.compress(b" " * (1 << 20)) * 200, "a.svgz: ")

    def test_images_and_buffers(self):
        patterns = "".join((PATTERN + PATTERN_USE).format(n) for n in range(1, 99))
        self.assert_over_limit("a.svg", SVG_TEMPLATE.format('width="2000" height="2000"', patterns), "a.svg: .*buffer")
        self.assert_over_limit("a.csg", CUBE, "a.csg: .*for a WebP image", "--size=9000", "-o", "out.webp")

    def test_batch_continues(self):
        names = ["a.scad", "b.scad", *(f"{index}.scad" for index in range(8))]
        for name in names:
            (self.directory / name).write_text(RUNAWAY_SCRIPT if name in names[:2] else "x = rands(0, 1, 2e6); cube();")
        messages = self.run_kerf(*names, "-o", "{stem}.png", "--max-memory=0.15G", "--threads=4", expected_status=1)
        self.assertIn("rendered 8 of 10", messages)
        self.assertEqual(messages.count("kerf: error:"), 2)

    @unittest.skipIf(IS_SANITIZED, "a sanitizer reserves terabytes")
    def test_default_is_half_of_what_the_process_may_use(self):
        (self.directory / "a.scad").write_text("x = rands(0, 1, 3e8);")
        messages = self.run_kerf(
            *("a.scad", "-o", "out.png"),
            expected_status=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30)),
        )
        self.assertIn("over the memory limit of 512 MiB", messages)

    def test_invalid_size_is_a_usage_error(self):
        for size in "0", "-1G", "5X", "G":
            self.assertIn(f"got '{size}'", self.render_source(CUBE, f"--max-memory={size}", expected_status=2))
