"""Extreme scales and translations, and degenerate nodes and cameras."""

import numpy as np

from cli.support import CUBE, SVG_TEMPLATE, KerfTest

PART = """
difference() {
  cube(size = [10 * S, 8 * S, 6 * S], center = true);
  cylinder(h = 6 * S, r = 2 * S, center = true, $fn = 24);
  linear_extrude(height = 3 * S, twist = 40, slices = 4) offset(r = S / 2, $fn = 8)
    polygon([[3 * S, 0], [7 * S, S], [4 * S, S], [3 * S, 5 * S]]);
}
hull() { sphere(r = S, $fn = 12); translate([0, 0, 5 * S]) cube(S); }
minkowski() { translate([-9 * S, 0, 0]) cube(2 * S); sphere(r = S, $fn = 8); }
"""


class NumericRangeTest(KerfTest):
    def render_depths(self, source, *flags, name="model.csg"):
        self.assertEqual(self.render_source(source, "--imgsize=96,96", "--depth=depth.npy", *flags, name=name), "")
        return np.load(self.directory / "depth.npy")

    def assert_depths_match(self, actual, expected):
        self.assertGreater(np.isfinite(expected).mean(), 0.1)
        self.assertLess((~np.isclose(actual, expected, rtol=1e-3)).mean(), 0.002)

    def test_model_is_invariant_under_scale_and_translation(self):
        def render_part(scale, translation=0):
            source = f"S = {scale}; translate([{translation}, {-translation}, {translation}]) {{ {PART} }}"
            return self.render_depths(source, name="part.scad") / scale

        reference = render_part(1)
        for scale, translation in [(1e-4, 0), (1e5, 0), (1e12, 0), (1, 1e6), (1, 1e9), (1e-4, 1000)]:
            with self.subTest(scale=scale, translation=translation):
                self.assert_depths_match(render_part(scale, translation), reference)

    def test_mesh_is_invariant_under_scale_and_translation(self):
        def render_tent(scale, translation=0):
            vertices = (
                np.array([[0, 0, 0], [10, 0, 0], [12, 5, 0], [5, 3, 0], [0, 8, 0], [4, 2, 6]]) * scale + translation
            )
            faces = ["f 5 4 3 2 1"] + [f"f {i + 1} {(i + 1) % 5 + 1} 6" for i in range(5)]
            source = "\n".join([f"v {x} {y} {z}" for x, y, z in vertices] + faces)
            return self.render_depths(source, name="tent.obj") / scale

        reference = render_tent(1)
        for scale, translation in [(1e-7, 0), (1e-12, 0), (1e6, 0), (1e15, 0), (1, 5e6), (1, 1e10)]:
            with self.subTest(scale=scale, translation=translation):
                self.assert_depths_match(render_tent(scale, translation), reference)

    def test_drawing_is_invariant_under_scale_and_translation(self):
        def render_ring(scale, translation=0):
            root_attributes = f'width="64" height="64" viewBox="{translation} {translation} {10 * scale} {10 * scale}"'
            center = translation + 5 * scale
            stroke = f'stroke="red" stroke-width="{scale}" stroke-dasharray="{2 * scale}"'
            circle = f'<circle cx="{center}" cy="{center}" r="{4 * scale}" {stroke}/>'
            self.assertEqual(self.render_source(SVG_TEMPLATE.format(root_attributes, circle), name="ring.svg"), "")
            return self.read_image()[..., 3].astype(int)

        reference = render_ring(1)
        for scale, translation in [(1e-9, 0), (1e12, 0), (1, 1e7), (1, -1e11)]:
            with self.subTest(scale=scale, translation=translation):
                self.assertLess(abs(render_ring(scale, translation) - reference).max(), 16)

    def test_curve_beyond_double_precision_does_not_affect_other_shapes(self):
        curves = '<path d="M-1e29 5C9 5 9 5 9 5" stroke="red"/>' * 20
        for coordinate in ["1e13", "1e29"]:
            curves += f'<path d="M3 9C5 9 8 9 9 -{coordinate}C9 6 9 0 20 9" stroke="red" stroke-dasharray="0 4"/>'
        self.render_source(
            SVG_TEMPLATE.format('width="64" height="64"', curves + '<rect y="32" width="64" height="32"/>'),
            name="a.svg",
        )
        self.assertTrue((self.read_image()[32:] == (0, 0, 0, 255)).all())

    def test_degenerate_node_is_skipped_with_a_warning(self):
        cube_depths = self.render_depths(CUBE)
        for node in [
            "cube(size = [0, 99, 99]);",
            "cube(size = nan);",
            "sphere(r = inf);",
            "cylinder(h = -99, r = 99);",
            "multmatrix([[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0]]) cube(99);",
            "multmatrix([[1, 0, 0, nan]]) cube(99);",
            "multmatrix([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]]) cube(99);",
            "linear_extrude(height = 0) square(99);",
            "linear_extrude(height = 9) polygon([[0, 0], [99, 0], [inf, 99]]);",
            "linear_extrude(height = 9) offset(r = nan) square(99);",
            "rotate_extrude(angle = 0) square(99);",
            "polyhedron([[0, 0, 0], [99, 0, 0], [0, 99, 0], [0, 0, nan]], [[0, 1, 2], [0, 3, 1]]);",
        ]:
            with self.subTest(node):
                messages = self.render_source(CUBE + node, "--imgsize=96,96", "--depth=depth.npy")
                self.assertRegex(messages, r"kerf: warning: model.csg:1:\d+: \w+: skipped, since")
                np.testing.assert_array_equal(np.load(self.directory / "depth.npy"), cube_depths)

    def test_cameras_at_the_poles(self):
        for camera in ["0,0,0,0,0,0,40", "0,0,0,180,0,0,40", "0,0,40,0,0,0", "0,0,-40,0,0,0"]:
            for projection in "po":
                with self.subTest(camera=camera, projection=projection):
                    depths = self.render_depths(CUBE, f"--camera={camera}", f"--projection={projection}")
                    np.testing.assert_allclose(depths[24:72, 24:72], 35, rtol=1e-4)
                    self.assertTrue(np.isinf(depths[0]).all())

    def test_cameras_in_the_plane_of_a_face(self):
        # From outside the cube, in the plane of its top face, only the front face is visible, in the lower half.
        for projection in "po":
            with self.subTest(projection):
                depths = self.render_depths(CUBE, "--camera=0,-40,5,0,0,5", f"--projection={projection}")
                self.assertTrue(np.isinf(depths[:48]).all())
                np.testing.assert_allclose(depths[48:, 24:72], 35, rtol=1e-4)
        # With the eye on the top face, either that face or the opposite one is visible, never a mixture.
        depths = self.render_depths(CUBE, "--camera=0,0,5,0,0,0")
        self.assertTrue(np.allclose(depths, 10, rtol=1e-4) or np.allclose(depths, 0, atol=1e-3))

    def test_degenerate_camera_is_a_usage_error(self):
        for camera in ["1,2,3,1,2,3", "0,0,0,nan,0,0,9", "0,0,inf,0,0,0"]:
            with self.subTest(camera):
                self.assertIn("camera", self.render_source(CUBE, f"--camera={camera}", expected_status=2))
