"""Sections, looks, smooth shapes, and the normal and id outputs."""

import numpy as np

from cli.support import CUBE, TOP_VIEW_FLAGS, KerfTest

SPHERE = "sphere(r = 10, $fn = 0, $fa = 12, $fs = 2);"
ARRAY_FLAGS = ["--depth=depth.npy", "--normals=normals.npy", "--ids=ids.npy", "--imgsize=101,75"]


class LooksTest(KerfTest):
    def read_array(self, name):
        return np.load(self.directory / f"{name}.npy")

    def test_normals_and_ids_agree_with_depths(self):
        self.render_source(CUBE, *TOP_VIEW_FLAGS, *ARRAY_FLAGS, "--view=axes", "--look=studio")
        hit_mask = np.isfinite(self.read_array("depth"))
        self.assertEqual((self.read_array("ids").dtype, self.read_array("normals").shape), (np.int32, (75, 101, 3)))
        np.testing.assert_array_equal(self.read_array("ids"), np.where(hit_mask, 0, -1))
        np.testing.assert_allclose(self.read_array("normals"), hit_mask[..., None] * [0, 0, 1], atol=1e-3)

    def test_section_syntax(self):
        for section, height in {"z": 0, "z:2": 2, "+z:-3": -3, "-z:2": 5, "0,0,4:1.5": 1.5, "1,0,1:1": 2**0.5}.items():
            self.render_source(CUBE, *TOP_VIEW_FLAGS, *ARRAY_FLAGS, f"--section={section}")
            self.assertAlmostEqual(self.read_array("depth")[37, 50], 100 - height, 2, section)
        for section in ["w", "0,0,0", "1,2", "z:", "z:1,2", "z:nan"]:
            self.render_source(CUBE, f"--section={section}", expected_status=2)

    def test_hatching_covers_only_the_caps(self):
        tube = (
            "difference() { cube(20, true); cube([8, 8, 30], true); translate([0, 0, -14]) cube([8, 30, 12], true); }"
        )
        for flags in [["--section=z"], ["--section=1,-1,2:3", "--view=edges", "--projection=o"]]:
            self.render_source(tube, *flags, "--normals=normals.npy", name="tube.scad")
            plain = self.read_image().astype(int)
            self.render_source(tube, *flags, "--view=hatching", name="tube.scad")
            is_darker = (plain - self.read_image()).max(axis=2) > 40
            normal = np.array([0, 0, 1] if len(flags) == 1 else [1, -1, 2])
            is_cap = self.read_array("normals") @ normal > 0.99 * np.linalg.norm(normal)
            self.assertAlmostEqual(is_darker[is_cap].mean(), 1 / 8, delta=0.02)
            self.assertLess(is_darker[~is_cap].sum(), 20)

    def test_sheet_dimensions_are_those_of_the_boolean(self):
        flags = ["--sheet=front,top", "--projection=o", "--imgsize=600,300"]
        self.render_source("cube([40, 20, 9.97]);", *flags, "--dimensions", name="box.scad")
        expected = self.read_image().astype(int)
        cut_box = "difference() { cube([40, 20, 10]); translate([-1, -1, 9.97]) cube(50); }"
        self.render_source(cut_box, *flags, "--dimensions", name="box.scad")
        self.assertLess(abs(self.read_image() - expected)[..., 0].max(), 128)
        # In the top view, a dimension line below the box is as long as the box is wide.
        top_view = expected[:, 302:]
        is_box, is_line = top_view[..., 2] < 100, np.ptp(top_view, axis=2) < 27
        is_box &= ~is_line
        is_line &= top_view[..., 0] < 200
        box_bottom = np.nonzero(is_box.any(axis=1))[0].max()
        self.assertAlmostEqual(is_line[box_bottom + 1 :].sum(axis=1).max(), is_box.sum(axis=1).max(), delta=3)
        self.render_source(CUBE, "--dimensions", expected_status=2)

    def test_smooth_sphere_has_an_exact_pole(self):
        self.render_source(SPHERE, *TOP_VIEW_FLAGS, *ARRAY_FLAGS)
        self.assertGreater(self.read_array("depth")[37, 50], 90.05)
        self.render_source(SPHERE, *TOP_VIEW_FLAGS, *ARRAY_FLAGS, "--smooth")
        self.assertAlmostEqual(self.read_array("depth")[37, 50], 90, 3)

    def test_looks_differ_and_preserve_a_transparent_background(self):
        center_colors = set()
        for look in ["plain", "studio", "heat"]:
            self.render_source(CUBE, *TOP_VIEW_FLAGS, f"--look={look}", "--background=transparent")
            self.assertEqual(self.read_image()[0, 0, 3], 0)
            center_colors.add(tuple(self.read_image()[256, 256]))
        self.assertEqual(len(center_colors), 3)
        self.render_source(CUBE, "--look=oil", expected_status=2)
