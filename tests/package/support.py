"""Builds and runs separate projects that use kerf."""

import subprocess

from cli.support import KerfTest

from package.manual import extract_code_blocks


class ConsumerProjectTest(KerfTest):
    def run_command(self, *command):
        result = subprocess.run(command, cwd=self.directory, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def build_project(self, source, *flags):
        self.run_command("cmake", "-S", source, "-B", "build", "-G", "Ninja", *flags)
        self.run_command("cmake", "--build", "build")

    def check_manual_example(self, project, *flags):
        (self.directory / "CMakeLists.txt").write_text(project)
        (self.directory / "tour.cpp").write_text(extract_code_blocks("docs/cpp.md", "cpp"))
        self.build_project(".", *flags)
        self.assertRegex(self.run_command("build/tour"), "(?s)middle pixel is .*zero.*Line 2: ")
        self.assertEqual(self.read_image("drawing.png")[100, 200].tolist(), [0, 128, 128, 255])
        self.assertEqual(self.read_image("front.png")[64, 64].tolist(), [255, 255, 229])
        self.assertGreater((self.read_image("model.png")[..., 2] < 100).mean(), 0.2)
