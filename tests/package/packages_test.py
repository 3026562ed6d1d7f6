"""Each installation method, from the last commit and outside the checkout. Most compile kerf, which takes minutes."""

import os
import sys

from cli.support import CUBE, RECTANGLE_SVG

from package.manual import ROOT, extract_code_blocks
from package.support import ConsumerProjectTest

RENDER_SCRIPT = (
    "import kerf; [kerf.draw(name, width=64).save(name + '.png') for name in ('model.csg', 'rectangle.svg')]"
)


class PackagesTest(ConsumerProjectTest):
    def assert_renders_samples(self, *command):
        for name, text in {"model.csg": CUBE, "rectangle.svg": RECTANGLE_SVG}.items():
            (self.directory / name).write_text(text)
            (self.directory / f"{name}.png").unlink(missing_ok=True)
        self.run_command(*command)
        self.assertGreater((self.read_image("model.csg.png")[..., 2] < 100).mean(), 0.01)
        self.assertEqual(self.read_image("rectangle.svg.png")[5, 5].tolist(), [0, 170, 0, 102])

    def assert_command_renders_samples(self, program):
        self.assert_renders_samples(
            "sh", "-ec", 'for f in model.csg rectangle.svg; do "$0" $f -o $f.png; done', program
        )

    def check_pip_install(self, *requirement):
        self.run_command(sys.executable, "-m", "venv", "venv")
        self.run_command("venv/bin/pip", "install", *requirement)
        self.assert_renders_samples("venv/bin/python", "-c", RENDER_SCRIPT)
        self.assert_command_renders_samples("venv/bin/kerf")
        self.assertIn("--scheduler", self.run_command("venv/bin/kerf-dataset", "--help"))
        self.assertEqual(len(list(self.directory.glob("venv/lib/*/site-packages/kerf/_core.pyi"))), 1)

    def test_pip_from_git(self):
        self.check_pip_install(f"git+{ROOT.as_uri()}")

    def test_debian_package(self):
        self.run_command("cpack", "--config", os.environ["KERF_BUILD"] + "/CPackConfig.cmake", "-B", self.directory)
        self.run_command("dpkg", "--extract", *self.directory.glob("kerf_*.deb"), "root")
        self.assert_command_renders_samples("root/usr/bin/kerf")

    def test_fetch_content(self):
        fetch = f"include(FetchContent)\nFetchContent_Declare(kerf GIT_REPOSITORY {ROOT.as_uri()} GIT_TAG main)\n"
        project = extract_code_blocks("docs/cpp.md", "cmake")
        self.check_manual_example(
            project.replace("find_package(kerf REQUIRED)", fetch + "FetchContent_MakeAvailable(kerf)")
        )
