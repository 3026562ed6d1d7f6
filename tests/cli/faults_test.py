"""A failure leaves no partial output, temporary file or child process, and preserves the previous output."""

import os
import pty
import re
import resource
import select
import signal
import subprocess

from PIL import Image

from cli.support import CUBE, RECTANGLE_SVG, SPHERE_MINUS_CUBE, SVG_TEMPLATE, KerfTest

SLOW_SCRIPT = "function f(k) = k > 1e15 ? 1 : f(2 * k) + f(2 * k + 1); cube(f(1));"
# Its one filter kernel takes minutes.
SLOW_FRAME_SVG = SVG_TEMPLATE.format(
    'width="4000" height="4000"',
    f'<filter id="f"><feConvolveMatrix order="31" kernelMatrix="{"1 " * 961}"/></filter>'
    '<circle r="6000" filter="url(#f)"/>',
)
# Long enough for any machine. Only a failing test reaches it.
TIMEOUT_SECONDS = 60


def restore_signals():
    """Undoes what a background job inherits: it ignores SIGINT and SIGQUIT. Also disables core files."""
    for signal_number in signal.SIGINT, signal.SIGQUIT:
        signal.signal(signal_number, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


class FaultsTest(KerfTest):
    def setUp(self):
        super().setUp()
        (self.directory / "tmp").mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.directory / "tmp")}
        inputs = {"cube.csg": CUBE, "sphere.csg": SPHERE_MINUS_CUBE, "cube.scad": CUBE, "slow.scad": SLOW_SCRIPT}
        for name, content in {**inputs, "out.png": "old output"}.items():
            (self.directory / name).write_text(content)

    def assert_cleaned_up(self):
        self.assertEqual((self.directory / "out.png").read_text(), "old output")
        self.assertEqual([*self.directory.glob(".*"), *self.directory.glob("tmp/*")], [])

    def run_expecting_failure(self, *arguments, **options):
        messages = self.run_kerf(
            *arguments, expected_status=1, env=self.environment, timeout=TIMEOUT_SECONDS, **options
        )
        self.assert_cleaned_up()
        return messages

    def start_kerf(self, *arguments, **options):
        process = subprocess.Popen(
            [os.environ["KERF"], *arguments],
            cwd=self.directory,
            env=self.environment,
            preexec_fn=restore_signals,
            **options,
        )
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def install_fake_openscad(self, script):
        """Replaces OpenSCAD with `script`. Returns a FIFO that reaches EOF when it and its children have exited."""
        program = self.directory / "fake_openscad"
        program.write_text(f"#!/bin/sh\nexec 3>liveness\necho >&3\n{script}\n")
        program.chmod(0o755)
        self.environment["KERF_OPENSCAD"] = str(program)
        (self.directory / "liveness").unlink(missing_ok=True)
        os.mkfifo(self.directory / "liveness")
        liveness_fifo = os.open(self.directory / "liveness", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, liveness_fifo)
        return liveness_fifo

    def read_byte(self, pipe):
        self.assertTrue(select.select([pipe], [], [], TIMEOUT_SECONDS)[0])
        return os.read(pipe, 1)

    def test_full_disk(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))

        self.assertIn(
            "out.png: cannot write",
            self.run_expecting_failure("sphere.csg", "-o", "out.png", preexec_fn=limit_file_size),
        )
        self.assertIn("No space left", self.run_expecting_failure("sphere.csg", "-o", "/dev/full"))

    def test_unwritable_directory(self):
        self.assertIn("cannot write", self.run_expecting_failure("cube.csg", "-o", "out.png", "-o", "cube.csg/out.png"))

    def test_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        process = self.start_kerf(
            "sphere.csg", "-o", "-", "-o", "out.png", stdout=writer, stderr=subprocess.PIPE, text=True
        )
        os.close(writer)
        self.assertIn("Broken pipe", process.stderr.read())
        self.assertEqual(process.wait(), 1)
        self.assert_cleaned_up()

    def test_signal_while_writing(self):
        for signal_number in [signal.SIGINT, signal.SIGQUIT, signal.SIGTERM]:
            # Nothing reads the pipe, so the command blocks before it finishes the animation.
            flags = ["-o", "out.gif", "--turntable=2", "--depth=-"]
            process = self.start_kerf("sphere.csg", *flags, stdout=subprocess.PIPE)
            self.read_byte(process.stdout.fileno())
            self.assertEqual(len(list(self.directory.glob(".kerf-*"))), 1)
            process.send_signal(signal_number)
            self.assertEqual(process.wait(TIMEOUT_SECONDS), -signal_number)
            self.assertFalse((self.directory / "out.gif").exists())
            self.assert_cleaned_up()

    def test_signal_while_openscad_exports_a_mesh(self):
        for signal_number in [signal.SIGINT, signal.SIGKILL]:
            liveness_fifo = self.install_fake_openscad("exec sleep 99")
            process = self.start_kerf("cube.scad", "-o", "out.stl")
            self.assertEqual(self.read_byte(liveness_fifo), b"\n")
            process.send_signal(signal_number)
            self.assertEqual(process.wait(TIMEOUT_SECONDS), -signal_number)
            self.assertEqual(self.read_byte(liveness_fifo), b"")
            self.assert_cleaned_up()

    def test_timeout_fails_only_its_own_input(self):
        os.mkfifo(self.directory / "blocking.stl")
        messages = self.run_expecting_failure(
            "slow.scad", "blocking.stl", "cube.csg", "-o", "{stem}.png", "--timeout=2"
        )
        self.assertRegex(messages, r"slow.scad:1:\d+: exceeded the time limit of 2 s")
        self.assertIn("blocking.stl: exceeded the time limit of 2 s", messages)
        self.assertEqual(self.read_image("cube.png").shape, (512, 512, 3))

    def test_timeout_stops_a_kernel(self):
        (self.directory / "frame.svg").write_text(SLOW_FRAME_SVG)
        flags = ["-o", "{stem}.png", "--timeout=1", "--threads=1", "--device=cpu"]
        messages = self.run_expecting_failure("frame.svg", "cube.csg", *flags)
        self.assertIn("frame.svg: exceeded the time limit of 1 s", messages)
        self.assertEqual(self.read_image("cube.png").shape, (512, 512, 3))

    def test_long_work_shows_progress_on_a_terminal(self):
        (self.directory / "frame.svg").write_text(SLOW_FRAME_SVG)
        for name, expected in ("slow.scad", rb"loading, \d+ s"), ("frame.svg", rb"\[#* +\] \d+%, \d+ s"):
            controller_fd, terminal_fd = pty.openpty()
            self.addCleanup(os.close, controller_fd)
            process = self.start_kerf(name, "-o", "out.png", "--device=cpu", stderr=terminal_fd)
            os.close(terminal_fd)
            text = b""
            while not re.search(expected, text):
                text += self.read_byte(controller_fd)
            process.terminate()

    def test_timeout_terminates_an_uninterruptible_step(self):
        os.mkfifo(self.directory / "unread.png")
        self.assertIn(
            "terminating the command",
            self.run_expecting_failure("cube.csg", "-o", "out.png", "-o", "unread.png", "--timeout=1"),
        )

    def test_input_is_never_overwritten(self):
        Image.new("L", (4, 4), 99).save(self.directory / "map.png")
        (self.directory / "link.png").symlink_to("map.png")
        original_bytes = (self.directory / "map.png").read_bytes()
        for name, source in [
            ("map.csg", 'surface(file = "map.png");'),
            ("map.scad", 'surface("link.png");'),
            ("map.svg", SVG_TEMPLATE.format("", '<image href="map.png"/>')),
        ]:
            (self.directory / name).write_text(source)
            self.assertIn("map.png' is used twice", self.run_expecting_failure(name, "-o", "{stem}.png"))
        self.assertIn(
            "also an input", self.run_kerf("cube.csg", "-o", "out.png", "--depth=./cube.csg", expected_status=2)
        )
        self.assertEqual((self.directory / "map.png").read_bytes(), original_bytes)

    def test_output_is_independent_of_thread_count(self):
        spheres = " ".join(f"translate([{i}, {i * i % 7}, {i % 3}]) sphere(2);" for i in range(12))
        model = f"minkowski() {{ difference() {{ cube(9); {spheres} }} cube(1); }} hull() {{ {spheres} }}"
        circles = "".join(f'<circle cx="{i * 37 % 300}" cy="{i * 91 % 200}" r="{i % 50}"/>' for i in range(999))
        group = f'<g filter="blur(1px)" fill-opacity=".1" stroke="red" stroke-dasharray="3">{circles}</g>'
        for name, source in [("a.scad", "$fn = 6;" + model), ("a.svg", SVG_TEMPLATE.format("", group + RECTANGLE_SVG))]:
            distinct_outputs = set()
            for thread_count in [1, 2, 7]:
                self.render_source(source, f"--threads={thread_count}", "--device=cpu", name=name)
                distinct_outputs.add((self.directory / "out.png").read_bytes())
            self.assertEqual(len(distinct_outputs), 1, name)
