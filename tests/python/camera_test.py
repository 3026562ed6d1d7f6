"""Camera matrices, compared with OpenCV's projection formulas and a NumPy ray caster."""

import itertools
import pickle
import unittest

import numpy as np

import kerf
from kerf import Camera, Solid

DEVICES = ["cpu", "cuda"] if kerf.gpu_count() else ["cpu"]
TETRAHEDRON = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
TETRAHEDRON_FACES = np.array([[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]])
WIDTH, HEIGHT = 97, 70
INTRINSICS = np.array([[120.0, 0, 31.25], [0, 75, 44.5], [0, 0, 1]])


def make_extrinsics(random, target, distance):
    """Returns the world-to-camera matrix of a randomly rotated camera that has `target` on its view axis."""
    rotation, _ = np.linalg.qr(random.normal(size=(3, 3)))
    rotation *= np.linalg.det(rotation)
    return np.block([[rotation, ([0, 0, distance] - rotation @ target)[:, None]], [0, 0, 0, 1]])


def compute_rays(intrinsics, extrinsics):
    """Returns the eye, and each pixel's direction per unit of depth."""
    columns, rows = np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT))
    directions = np.stack([columns, rows, np.ones_like(rows)], axis=-1) @ np.linalg.inv(intrinsics).T
    return np.linalg.inv(extrinsics)[:3, 3], directions @ extrinsics[:3, :3]


def cast_rays(corners, eye, directions):
    """Returns each ray's depth and facing normal at the nearest of the triangles `corners`, by Cramer's rule."""
    origins, edges_u, edges_v = corners[:, 0], corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normals = np.cross(edges_u, edges_v)
    denominators = directions @ normals.T
    depths = np.sum((origins - eye) * normals, axis=-1) / denominators
    u = directions @ np.cross(edges_v, origins - eye).T / denominators
    v = directions @ np.cross(origins - eye, edges_u).T / denominators
    depths = np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (depths > 0), depths, np.inf)
    hit_normals = (normals / np.linalg.norm(normals, axis=-1, keepdims=True))[depths.argmin(axis=-1)]
    return depths.min(axis=-1), -hit_normals * np.sign(np.sum(hit_normals * directions, axis=-1, keepdims=True))


class CameraTest(unittest.TestCase):
    def test_depths_back_project_onto_the_mesh(self):
        random = np.random.default_rng(1)
        for device, (size, offset), distance in itertools.product(DEVICES, [(1, 0), (0.01, 3), (500, 1e4)], [0.3, 2]):
            # Random tetrahedra in separate cells of a grid.
            centers = np.array(list(itertools.product([-1 / 3, 0, 1 / 3], repeat=3)))[:, None]
            vertices = (centers + TETRAHEDRON * 0.11 + random.uniform(-0.05, 0.05, (27, 4, 3))) * size + offset
            triangles = np.concatenate([TETRAHEDRON_FACES + 4 * index for index in range(27)])
            corners = vertices.reshape(-1, 3)[triangles]
            extrinsics = make_extrinsics(random, np.full(3, offset), distance * size)
            frame = kerf.draw(
                Solid.mesh(vertices.reshape(-1, 3), triangles),
                Camera.from_matrices(INTRINSICS, extrinsics, WIDTH, HEIGHT),
                renderer=kerf.Renderer(device),
                depth=True,
                normals=True,
                samples=1,
            )
            eye, directions = compute_rays(INTRINSICS, extrinsics)
            depths, normals = cast_rays(corners, eye, directions)
            hit_mask = np.isfinite(depths) & np.isfinite(frame.depth)
            self.assertGreater(hit_mask.sum(), 300)
            # A ray within a rounding error of an edge may hit either surface.
            self.assertLess((np.isfinite(depths) != np.isfinite(frame.depth)).sum(), 3)
            # The distance of each back-projected point from the plane of its triangle.
            errors = np.abs((frame.depth[hit_mask] - depths[hit_mask]) * np.sum(directions * normals, -1)[hit_mask])
            self.assertLess((errors > 1e-4 * size).sum(), 3)
            self.assertLess((np.abs(frame.normals - normals)[hit_mask].max(axis=-1) > 3e-3).sum(), 3)

    def test_shading_follows_the_true_normal(self):
        extrinsics = make_extrinsics(np.random.default_rng(2), np.zeros(3), 4)
        camera = Camera.from_matrices(INTRINSICS, extrinsics, WIDTH, HEIGHT)
        eye, directions = compute_rays(INTRINSICS, extrinsics)
        for device in DEVICES:
            sphere = Solid.sphere(1).colored((0.8, 0.8, 0.8))
            frame = kerf.draw(sphere, camera, renderer=kerf.Renderer(device), depth=True, samples=1)
            hit_mask = np.isfinite(frame.depth)
            points = eye + directions[hit_mask] * frame.depth[hit_mask, None]
            np.testing.assert_allclose(np.linalg.norm(points, axis=-1), 1, atol=2e-4)
            # OpenSCAD's lights lie along the diagonal of camera space.
            brightness = np.abs((points @ extrinsics[:3, :3].T).sum(axis=-1)) / np.sqrt(3) + 0.2
            np.testing.assert_allclose(frame.color[hit_mask, 0], 204 * brightness, atol=2)

    def test_a_flat_face_has_no_feature_lines_or_occlusion(self):
        camera = Camera.from_matrices(INTRINSICS, Camera(distance=5).compute_extrinsics(), WIDTH, HEIGHT)
        camera.rotation = (30, 20, 10)
        frame = kerf.draw(Solid.cube((200, 200, 1), centered=True), camera, edges=True, look="studio")
        self.assertLessEqual(np.ptp(frame.color, axis=(0, 1)).max(), 1)

    def test_moving_the_principal_point_translates_the_image_and_its_guides(self):
        part = Solid.cube(10, centered=True) - Solid.sphere(6.5)
        options = {"width": 160, "height": 120, "samples": 1, "crosshairs": True, "edges": True}
        for projection in "perspective", "orthographic":
            centered, shifted = (
                kerf.draw(part, Camera(distance=70, projection=projection, shift=shift), **options).color.astype(int)
                for shift in [(0, 0), (0.25, -0.2)]
            )
            self.assertGreater((centered[..., :3] == [128, 0, 0]).all(axis=-1).sum(), 10)
            self.assertLess((np.abs(shifted[:-24, 40:] - centered[24:, :-40]).max(axis=-1) > 1).sum(), 20)

    def test_matrices_round_trip(self):
        random = np.random.default_rng(3)
        gimbal_lock = np.array([[0, 0, -1, 1], [0, 1, 0, 2], [1, 0, 0, 3], [0, 0, 0, 1]])
        matrices = [np.eye(4), gimbal_lock, *(make_extrinsics(random, random.normal(size=3), 5) for _ in range(20))]
        for extrinsics, projection in itertools.product(matrices, ["perspective", "orthographic"]):
            camera = Camera.from_matrices(INTRINSICS, extrinsics[:3], WIDTH, HEIGHT, projection=projection)
            camera = pickle.loads(pickle.dumps(camera))
            np.testing.assert_allclose(camera.compute_extrinsics(), extrinsics, atol=1e-12)
            np.testing.assert_allclose(camera.compute_intrinsics(WIDTH, HEIGHT), INTRINSICS, atol=1e-9)

    def test_matrices_of_an_ordinary_camera(self):
        camera = Camera((1, 2, 3), (90, 0, 0), 10, 90)
        np.testing.assert_allclose(camera.compute_intrinsics(300, 200), [[100, 0, 149.5], [0, 100, 99.5], [0, 0, 1]])
        expected = [[1, 0, 0, -1], [0, 0, -1, 3], [0, 1, 0, 8], [0, 0, 0, 1]]
        np.testing.assert_allclose(camera.compute_extrinsics(), expected, atol=1e-12)

    def test_up_vector(self):
        extrinsics = Camera.looking((0, 0, 5), (0, 0, 1), up=np.array([3.0, 0, 1])).compute_extrinsics()
        np.testing.assert_allclose(extrinsics[:3], [[0, -1, 0, 0], [-1, 0, 0, 0], [0, 0, -1, 5]], atol=1e-12)
        with self.assertRaisesRegex(kerf.Error, "parallel"):
            Camera.looking((0, 0, 5), (0, 0, 1), up=(0, 0, 1))

    def test_fitted_camera_keeps_the_solid_inside_an_off_center_image(self):
        renderer = kerf.Renderer()
        renderer.set_solid(Solid.sphere(1))
        camera = renderer.fitted(Camera(shift=(0.3, -0.1), pixel_aspect=0.5))
        hit_mask = np.isfinite(renderer.draw(camera, width=99, height=99, depth=True).depth)
        self.assertTrue(hit_mask.sum() > 100 and not hit_mask[[0, -1]].any() and not hit_mask[:, [0, -1]].any())

    def test_projection_option_overrides_the_camera(self):
        cameras = [Camera(distance=9), Camera(distance=9, projection="orthographic")]
        depths = kerf.draw(Solid.cube(1), cameras, width=40, height=40, depth=True).depth
        self.assertFalse(np.array_equal(*depths))
        for projection, expected in zip(["perspective", "orthographic"], depths, strict=True):
            frames = kerf.draw(Solid.cube(1), cameras, width=40, height=40, depth=True, projection=projection)
            np.testing.assert_array_equal(frames.depth, [expected, expected])

    def test_invalid_matrices_are_named(self):
        for intrinsics, extrinsics, message in [
            (INTRINSICS.T, np.eye(4), "third row"),
            (INTRINSICS + np.diag([1, 0], 1), np.eye(4), "skew"),
            (INTRINSICS * [-1, 1, 1], np.eye(4), "focal lengths"),
            (INTRINSICS * [1, 1, np.nan] ** np.array([[1], [0], [0]]), np.eye(4), "shift"),
            (INTRINSICS, np.diag([1, 1, -1, 1]), "determinant -1"),
            (INTRINSICS, np.diag([2, 2, 2, 1]), "rotation"),
            (INTRINSICS, Camera().compute_extrinsics().T, "fourth row"),
            (INTRINSICS[:2], np.eye(4), "3x3"),
        ]:
            with self.assertRaisesRegex(kerf.Error, message):
                Camera.from_matrices(intrinsics, extrinsics, WIDTH, HEIGHT)
