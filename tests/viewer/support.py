"""Runs the viewer on a private X server, drives it with xdotool, and reads its pixels and clipboard."""

import contextlib
import math
import os
import subprocess
import time
from pathlib import Path

import numpy as np
from cli.support import KerfTest
from PIL import ImageGrab

WIDTH, HEIGHT = 400, 480
CENTER = (WIDTH // 2, HEIGHT // 2)
LEFT_BUTTON, MIDDLE_BUTTON, RIGHT_BUTTON, WHEEL_UP, WHEEL_DOWN = 1, 2, 3, 4, 5
TIMEOUT_SECONDS = 60
CAMERA = "--camera=0,0,0,55,0,25,140"
# CAMERA after a drag of 50 pixels to the left.
ORBITED_CAMERA = "--camera=0,0,0,55,0,60,140"
# At this distance a pixel measures 0.1 model units.
DISTANCE = HEIGHT / 20 / math.tan(math.radians(22.5 / 2))
TOP_CAMERA = f"--camera=0,0,0,0,0,0,{DISTANCE}"
SLOW_FUNCTION = "function f(k) = k > 1e15 ? 1 : f(2 * k) + f(2 * k + 1);"
PANEL_WIDTH = 320
# The pixel positions of a script's tabs.
TABS = {name: (WIDTH + 50 + 74 * index, 64) for index, name in enumerate(["customize", "view", "inspect", "export"])}


def compute_bounding_box(mask):
    """Returns the left, top, right and bottom of the true pixels of `mask`, or None."""
    rows, columns = np.nonzero(mask)
    return (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if mask.any() else None


def read_process_stat(pid):
    """Returns the fields of /proc/PID/stat that follow the command name."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def is_running(pid):
    try:
        return read_process_stat(pid)[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def terminate_process(process):
    process.terminate()
    process.wait()


class ViewerTest(KerfTest):
    @classmethod
    def setUpClass(cls):
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp", "-noreset"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        cls.addClassCleanup(terminate_process, server)
        with server.stdout:
            cls.display = f":{int(server.stdout.readline())}"

    def setUp(self):
        super().setUp()
        self.environment = {**os.environ, "DISPLAY": self.display}
        self.environment.pop("WAYLAND_DISPLAY", None)

    def wait_until(self, assertion):
        """Calls `assertion` until it passes or TIMEOUT_SECONDS elapse, and returns its result."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while True:
            try:
                return assertion()
            except AssertionError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.03)

    def wait_until_equal(self, get_value, expected):
        self.wait_until(lambda: self.assertEqual(get_value(), expected))

    def write_file(self, name, text):
        (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
        (self.directory / name).write_text(text)

    def run_tool(self, *command):
        result = subprocess.run(list(map(str, command)), env=self.environment, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, f"{command}: {result.stderr}")
        return result.stdout.strip()

    def open_viewer(self, name, *flags, state=""):
        self.name = name
        self.has_clipboard = False
        size = [f"--width={WIDTH}", f"--height={HEIGHT}"] if name.endswith(".svg") else [f"--imgsize={WIDTH},{HEIGHT}"]
        with (self.directory / "log").open("w") as log:
            command = [os.environ["KERF"], name, "--device=cpu", *size, *flags]
            self.viewer = subprocess.Popen(command, cwd=self.directory, env=self.environment, stderr=log)
        self.addCleanup(terminate_process, self.viewer)
        search = ["xdotool", "search", "--onlyvisible", "--pid", self.viewer.pid]
        self.window = self.wait_until(lambda: self.run_tool(*search))
        self.run_tool("xdotool", "windowmove", self.window, 0, 0, "windowfocus", self.window, "mousemove", *CENTER)
        self.wait_for_state(state)

    def wait_for_state(self, state):
        title = f"{self.name} ({state}) - kerf" if state else f"{self.name} - kerf"
        self.wait_until_equal(lambda: self.run_tool("xdotool", "getwindowname", self.window), title)

    def read_log(self):
        return (self.directory / "log").read_text()

    def wait_for_file(self, name):
        """Waits until the file `name` is not empty, and returns its bytes."""
        path = self.directory / name
        self.wait_until(lambda: self.assertTrue(path.exists() and path.stat().st_size > 0, name))
        return path.read_bytes()

    def press_keys(self, *keys):
        self.run_tool("xdotool", "key", *keys)

    def click_mouse(self, x, y, button=LEFT_BUTTON, click_count=1):
        self.run_tool("xdotool", "mousemove", x, y, "click", "--repeat", click_count, "--delay", 1, button)

    def move_mouse(self, x, y):
        self.run_tool("xdotool", "mousemove", x, y)

    def wait_for_panel(self):
        """Waits until the panel has seen the input so far, since Dear ImGui samples the mouse once per frame.

        The viewer answers for its clipboard between frames, so each round trip after the first spans a frame.
        """
        if not self.has_clipboard:
            self.wait_until(lambda: self.assertIn("--camera", self.copy_with_key("c")))
            self.has_clipboard = True
        for _ in range(3):
            self.read_clipboard()

    @contextlib.contextmanager
    def hold_mouse(self, x, y):
        """Holds the left button down on a widget."""
        self.move_mouse(x, y)
        self.wait_for_panel()
        self.run_tool("xdotool", "mousedown", LEFT_BUTTON)
        try:
            self.wait_for_panel()
            yield
        finally:
            self.run_tool("xdotool", "mouseup", LEFT_BUTTON)
        self.wait_for_panel()

    def click_widget(self, x, y):
        with self.hold_mouse(x, y):
            pass

    def drag_mouse(self, start, delta, button=LEFT_BUTTON):
        end_position = np.add(start, delta)
        self.run_tool(
            "xdotool", "mousemove", *start, "mousedown", button, "mousemove", *end_position, "mouseup", button
        )

    def copy_with_key(self, key):
        """Presses `key` and returns the clipboard. The value may be stale, so call this inside `wait_until`."""
        self.press_keys(key)
        return self.read_clipboard()

    def read_clipboard(self):
        return self.run_tool("xclip", "-out", "-selection", "clipboard")

    def wait_for_camera(self, flags):
        self.wait_until_equal(lambda: self.copy_with_key("c"), flags)

    def wait_for_measurements(self, *lines):
        self.wait_until(lambda: self.assertLessEqual(set(lines), set(self.copy_with_key("m").splitlines())))

    def capture_screen(self, width=WIDTH, height=HEIGHT):
        return np.asarray(ImageGrab.grab((0, 0, width, height), xdisplay=self.display)).astype(int)

    def render_headless(self, *flags, size=(WIDTH, HEIGHT), name=None):
        size_flag = "--imgsize={},{}".format(*size)
        self.run_kerf(name or self.name, "-o", "out.png", "--device=cpu", size_flag, *flags, env=self.environment)
        return self.read_image()

    def assert_images_match(self, image, expected):
        self.assertEqual(image.shape, expected.shape)
        self.assertLess((abs(image.astype(int) - expected).max(axis=2) > 8).mean(), 0.001)

    def wait_for_image(self, expected, top=0):
        self.wait_until(
            lambda: self.assert_images_match(self.capture_screen(*expected.shape[1::-1])[top:], expected[top:])
        )

    def wait_for_view(self, flags):
        """Waits until the viewer copies `flags`, and shows the image that the command renders with `flags`."""
        self.wait_for_camera(flags)
        self.wait_for_image(self.render_headless(*flags.split()))
