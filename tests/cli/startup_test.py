"""The command loads a library that slows its start only when the job needs it."""

import os
import re

from cli.support import RECTANGLE_SVG, SPHERE_MINUS_CUBE, KerfTest


class StartupTest(KerfTest):
    def list_loaded_libraries(self, name, source, output):
        (self.directory / name).write_text(source)
        messages = self.run_kerf(name, "-o", output, env=os.environ | {"LD_DEBUG": "files"})
        return set(re.findall(r"file=(lib[a-z]+)", messages))

    def test_small_jobs_load_no_thread_pool_or_fonts(self):
        for job in ("icon.svg", RECTANGLE_SVG, "out.png"), ("sum.scad", "echo(1 + 1);", "out.echo"):
            libraries = self.list_loaded_libraries(*job)
            self.assertIn("libc", libraries)
            self.assertFalse(libraries & {"libtbb", "libfontconfig", "libharfbuzz", "libzip"})

    def test_model_loads_the_thread_pool(self):
        self.assertIn("libtbb", self.list_loaded_libraries("model.csg", SPHERE_MINUS_CUBE, "out.png"))
