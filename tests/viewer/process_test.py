"""The viewer as a process: its shared libraries, its idle CPU time, and its cleanup on exit."""

import os
import signal
import time

from viewer.support import CAMERA, CENTER, ORBITED_CAMERA, SLOW_FUNCTION, ViewerTest, read_process_stat

SLOW_SCRIPT = f"{SLOW_FUNCTION}\ncube(f(1));"


def read_cpu_ticks(pid):
    """Returns the user and system CPU time of all threads of `pid`, in clock ticks."""
    return sum(map(int, read_process_stat(pid)[11:13]))


class ProcessTest(ViewerTest):
    def start_slow_load(self):
        self.write_file("part.scad", "cube(10);")
        self.open_viewer("part.scad", CAMERA)
        self.orbited_image = self.render_headless(ORBITED_CAMERA)
        self.write_file("part.scad", SLOW_SCRIPT)
        self.wait_for_state("loading")

    def test_slow_load_blocks_neither_navigation_nor_the_next_load(self):
        self.start_slow_load()
        self.drag_mouse(CENTER, (-50, 0))
        self.wait_for_image(self.orbited_image)
        self.write_file("part.scad", "sphere(10);")
        self.wait_for_view(ORBITED_CAMERA)
        self.assertNotIn("error", self.read_log())

    def test_closing_cancels_a_slow_load(self):
        self.start_slow_load()
        self.press_keys("ctrl+q")
        self.wait_until_equal(self.viewer.poll, 0)

    def test_signal_ends_a_slow_load(self):
        self.start_slow_load()
        self.viewer.terminate()
        self.wait_until_equal(self.viewer.poll, -signal.SIGTERM)

    def test_idle_viewer_uses_no_cpu_time(self):
        self.write_file("part.scad", "cube(10);")
        self.open_viewer("part.scad", CAMERA)
        self.drag_mouse(CENTER, (-50, 0))
        self.wait_for_view(ORBITED_CAMERA)

        def measure_idle_ticks():
            start_ticks = read_cpu_ticks(self.viewer.pid)
            time.sleep(2)
            return read_cpu_ticks(self.viewer.pid) - start_ticks

        self.wait_until_equal(measure_idle_ticks, 0)

    def test_without_a_display_the_error_suggests_an_output(self):
        self.write_file("part.scad", "cube(10);")
        del self.environment["DISPLAY"]
        errors = self.run_kerf("part.scad", expected_status=1, env=self.environment)
        self.assertRegex(errors, "^kerf: error: cannot open a window.* -o ")

    def test_command_links_no_window_system(self):
        window_system = r"lib(X11|xcb|wayland|GL|EGL|OpenGL|glfw)"
        self.assertRegex(self.run_tool("ldd", os.environ["KERF"] + "-viewer"), window_system)
        self.assertNotRegex(self.run_tool("ldd", os.environ["KERF"]), window_system)
