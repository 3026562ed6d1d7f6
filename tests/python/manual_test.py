"""Runs the Python code of the manual and of the examples."""

import subprocess
import sys

import numpy as np
from cli.support import KerfTest
from package.manual import ROOT, extract_code_blocks


class ManualTest(KerfTest):
    def run_page(self, page, *image_names):
        (self.directory / "examples").symlink_to(ROOT / "examples")
        (self.directory / "page.py").write_text(extract_code_blocks(page, "python"))
        subprocess.run([sys.executable, "page.py"], cwd=self.directory, check=True)
        for image_name in image_names:
            self.assertGreater(self.read_image(image_name).std(axis=(0, 1)).max(), 10, image_name)

    def test_readme(self):
        self.run_page("README.md", "part.png")

    def test_python_page(self):
        self.run_page("docs/python.md", "part.png", "spin.gif", "bearing.png", "solidpython.png", "plot.png")

    def test_language_page(self):
        self.run_page("docs/language.md")

    def test_cluster_page(self):
        self.run_page("docs/clusters.md", "out/lantern-top.png")

    def test_depth_dataset_example(self):
        subprocess.run([sys.executable, ROOT / "examples/depth_dataset.py", self.directory], check=True)
        with np.load(self.directory / "009.npz") as part:
            hit_mask = np.isfinite(part["depth"])
            self.assertEqual(hit_mask.shape, (24, 128, 128))
            self.assertTrue(hit_mask.any(axis=(1, 2)).all() and not hit_mask[:, [0, -1]].any())
            np.testing.assert_allclose(np.linalg.norm(part["normals"], axis=-1), hit_mask, atol=1e-2)
