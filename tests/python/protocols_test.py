"""The package's use with NumPy, Pillow, trimesh, `pickle` and file objects."""

import copy
import ctypes
import gzip
import io
import pickle
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import trimesh
from cli.support import RECTANGLE_SVG, SVG_TEMPLATE, KerfTest
from PIL import Image

import kerf
from kerf import Drawing, Path, Solid, Transform

TOP_CAMERA = kerf.Camera(rotation=(0, 0, 0), distance=10, field_of_view=90, projection="orthographic")
SIZE = {"width": 20, "height": 20}
TRIANGLE = np.array([[-9, -9, 1], [9, -9, 1], [0, 9, 1]], np.float32), np.array([[0, 1, 2]])


class SubjectTest(KerfTest):
    def test_vertex_and_face_arrays(self):
        for subject in TRIANGLE, [array.tolist() for array in TRIANGLE], trimesh.Trimesh(*TRIANGLE):
            np.testing.assert_allclose(kerf.draw(subject, TOP_CAMERA, depth=True, **SIZE).depth[10, 10], 9, 1e-5)

    def test_trimesh_scene_with_instances_and_colors(self):
        box = trimesh.creation.box((4, 4, 2))
        box.visual.face_colors = np.where(box.face_normals[:, 2:] > 0.5, [255, 0, 0, 255], [0, 0, 255, 255])
        scene = trimesh.Scene()
        scene.add_geometry(box, geom_name="box", transform=trimesh.transformations.translation_matrix([-5, 0, 2]))
        flipped = trimesh.transformations.rotation_matrix(np.pi, [0, 1, 0], [2.5, 0, 0])
        scene.graph.update("second", matrix=flipped, geometry="box")
        scene.add_geometry(trimesh.PointCloud([[0, 0, 0]]))
        with self.assertWarnsRegex(UserWarning, "PointCloud"):
            frame = kerf.draw(scene, TOP_CAMERA, depth=True, **SIZE)
        np.testing.assert_allclose(frame.depth[10, [5, 10, 15]], [7, np.inf, 9], 1e-5)
        self.assertEqual((frame.color[10, [5, 15], :3] > 0).tolist(), [[True, False, False], [False, False, True]])

    def test_trimesh_vertex_colors_and_textures(self):
        sphere = trimesh.creation.icosphere(4, radius=9)
        sphere.visual.vertex_colors = (sphere.vertices * 14 + 128).astype(np.uint8)
        color = kerf.draw(sphere, TOP_CAMERA, samples=1, **SIZE).color
        # Lighting scales all channels alike. The pixel's center is at x = 4.5, y = -0.5 and z = 7.8.
        np.testing.assert_allclose(color[10, 14, :2] / color[10, 14, 2], np.array([191, 121]) / 237, atol=0.08)
        sphere.visual = trimesh.visual.TextureVisuals(uv=sphere.vertices[:, :2], image=Image.new("RGB", (2, 2)))
        with self.assertWarnsRegex(UserWarning, "texture"):
            kerf.draw(sphere, **SIZE)

    def test_svg_text_and_bytes(self):
        expected = kerf.draw(kerf.parse_svg(RECTANGLE_SVG)).color
        encoded = RECTANGLE_SVG.encode()
        for subject in "\n" + RECTANGLE_SVG, encoded, bytearray(gzip.compress(encoded)), RECTANGLE_SVG.encode("utf-16"):
            np.testing.assert_array_equal(kerf.draw(subject).color, expected)

    def test_text_is_not_decoded_again(self):
        body = '<use href="#é"/>'
        body += '<defs><rect id="&#233;" x="1" width="1" height="1" fill="blue"/></defs>'
        text = '<?xml version="1.0" encoding="ISO-8859-1"?>' + SVG_TEMPLATE.format('width="2" height="1"', body)
        for source in text, text.encode("latin-1"):
            self.assertEqual(kerf.draw(kerf.parse_svg(source)).color[0, 1].tolist(), [0, 0, 255, 255])

    def test_invalid_arguments_are_named(self):
        vertices = TRIANGLE[0]
        for call, error_type, message in [
            (lambda: Solid.polyhedron(vertices, [[0, 1, 1.5]]), TypeError, "must be integers, got dtype float64"),
            (lambda: Solid.mesh(vertices, np.array([[0, 1, 2.0]])), TypeError, "must be integers"),
            (lambda: Solid.mesh(vertices, np.array([[0, 1, -1]])), ValueError, "got -1"),
            (lambda: Solid.mesh(vertices, np.array([[0, 1, 2**32 + 2]])), ValueError, "got 4294967298"),
            (lambda: Solid.mesh(vertices, [[0, 1, 7]]), kerf.Error, "7"),
            (lambda: Solid.mesh(vertices[:, :2], [[0, 1, 2]]), ValueError, r"\(N, 3\), got \(3, 2\)"),
            (lambda: kerf.draw(Solid(), look="oil"), ValueError, "^look must be one of 'plain', .* got 'oil'$"),
            (lambda: kerf.draw(Solid(), projection="ortho"), kerf.Error, "^projection must be one of"),
            (lambda: kerf.Renderer("gpu"), TypeError, "^device must be one of"),
            (lambda: setattr(kerf.Camera(), "projection", "o"), ValueError, "^projection must be one of"),
            (lambda: Drawing.stroke(Path(), "red", cap="flat"), ValueError, "^cap must be one of"),
            (lambda: kerf.draw(Solid(), widht=3), TypeError, "unknown option 'widht'"),
            (lambda: kerf.draw(object()), TypeError, "got object"),
            (lambda: kerf.draw(vertices), TypeError, "got ndarray"),
        ]:
            self.assertRaisesRegex(error_type, message, call)


class FrameTest(KerfTest):
    def test_conversions_give_straight_alpha(self):
        frame = kerf.draw(RECTANGLE_SVG, width=13)
        frame.save(self.directory / "out.png")
        self.assertEqual(frame.color[0, 0].tolist(), [0, 68, 0, 102])
        self.assertEqual(np.asarray(frame)[0, 0].tolist(), [0, 170, 0, 102])
        for converted in frame.to_pil(), frame, np.array(frame, np.float32):
            np.testing.assert_array_equal(np.asarray(converted), self.read_image())

    def test_conversions_of_several_views(self):
        frames = kerf.draw(Solid.sphere(1), ["top", "left"], background="transparent", **SIZE)
        np.testing.assert_array_equal(np.asarray(frames), [frame.to_pil() for frame in frames])
        self.assertRaisesRegex(kerf.Error, "single view", frames.to_pil)

    def test_save_accepts_file_objects(self):
        frames = kerf.draw(Solid.cube((1, 2, 3)), ["top", "left"], **SIZE)
        for name, image_format in ("a.png", None), ("a.gif", "GIF"):
            frames.save(self.directory / name)
            frames.save(stream := io.BytesIO(), image_format)
            with open(self.directory / f"open-{name}", "wb") as file:
                frames.save(file)
            self.assertEqual(stream.getvalue(), (self.directory / name).read_bytes())
            self.assertEqual(stream.getvalue(), (self.directory / f"open-{name}").read_bytes())
        self.assertRaisesRegex(ValueError, "got 'tiff'", frames.save, io.BytesIO(), "tiff")


class ValueTest(unittest.TestCase):
    def make_copies(self, value):
        return [pickle.loads(pickle.dumps(value)), copy.copy(value), copy.deepcopy(value)]

    def test_value_types_pickle_and_copy(self):
        renderer = kerf.Renderer()
        renderer.set_solid(Solid.cube((1, 2, 3)))
        path = Path.ellipse((5, 5), (4, 3)).line_to((9, 9)).quadratic_to((0, 9), (1, 1))
        for value, get_state in [
            (renderer.bounds(), lambda bounds: (bounds.low, bounds.high)),
            (kerf.Camera((1, 2, 3), shift=(0.1, 0.2)), repr),
            (kerf.Section((1, 2, 3), (4, 5, 6)), lambda section: (section.normal, section.point)),
            (kerf.Viewport((1, 2), (3, 4)), lambda viewport: (viewport.origin, viewport.scale)),
            (kerf.Page((1, 2, 4, 8), width=30), lambda page: (page.width, page.height, page.viewport.scale)),
            (Transform(1, 2, 3, 4, 5, 6), lambda transform: transform((7, 80))),
            (path, lambda path: kerf.draw(Drawing.stroke(path, "red")).color.tolist()),
            (kerf.parse_model("\n cube(0);").warnings[0], lambda warning: (warning.cause, warning.place.line)),
            (
                renderer.draw(["top", "left"], width=13, height=9, depth=True, ids=True),
                lambda frame: (frame.color.tolist(), frame.depth.tolist(), frame.ids.tolist(), frame._repr_png_()),
            ),
        ]:
            for duplicate in self.make_copies(value):
                self.assertIsNot(duplicate, value)
                self.assertEqual(get_state(duplicate), get_state(value))

    def test_models_and_solids_pickle(self):
        model = kerf.parse_script("$vpd = 40; echo(1); cube(0); difference() { cube(9, true); #sphere(6); }")
        duplicate = pickle.loads(pickle.dumps(model))
        self.assertEqual((duplicate.messages, repr(duplicate.camera)), (model.messages, repr(model.camera)))
        self.assertEqual(list(map(str, duplicate.warnings)), list(map(str, model.warnings)))
        self.assertEqual(duplicate.find_call_stack(0), [])
        np.testing.assert_array_equal(kerf.draw(duplicate, width=40, height=30), kerf.draw(model, width=40, height=30))
        self.assertIsNone(pickle.loads(pickle.dumps(Solid())).compute_exact_bounds())

    def test_drawings_pickle(self):
        svg = kerf.parse_svg(SVG_TEMPLATE.format('width="9" height="7"', '<script/><circle r="6" fill="red"/>'))
        duplicate = pickle.loads(pickle.dumps(svg))
        self.assertEqual((duplicate.width, duplicate.height, str(duplicate.warnings[0])), (9, 7, str(svg.warnings[0])))
        np.testing.assert_array_equal(kerf.draw(duplicate), kerf.draw(svg))
        paint = kerf.Paint.pattern(svg.drawing, (0, 0, 8, 8))
        square = Path.rectangle((0, 0, 20, 20))
        drawing = pickle.loads(pickle.dumps(Drawing.fill(square, pickle.loads(pickle.dumps(paint)))))
        np.testing.assert_array_equal(kerf.draw(drawing, **SIZE), kerf.draw(Drawing.fill(square, paint), **SIZE))

    def test_immutable_trees_copy_as_themselves(self):
        for value in Solid.cube(1), Drawing(), kerf.parse_model(""), kerf.parse_svg(RECTANGLE_SVG):
            self.assertIs(copy.copy(value), value)
            self.assertIs(copy.deepcopy([value])[0], value)

    def test_copy_of_a_large_circle_stays_exact(self):
        # The circle passes through the origin, where its cubics would be 5 pixels too far out.
        circle = Path.ellipse((-18864.453, -6643.223), (20000, 20000))
        for path in self.make_copies(circle):
            renderer = kerf.Renderer()
            renderer.set_drawing(Drawing.fill(path, "red"))
            alpha = renderer.draw(kerf.Viewport((-4, 0), (1, 1)), width=8, height=1).color[0, :, 3]
            self.assertEqual(alpha[[1, 6]].tolist(), [255, 0])

    def test_camera_pickled_by_the_first_release_loads(self):
        camera = pickle.loads(b"ckerf._core\nCamera\n((lF1\naF2\naF3\na(lF0\naF0\naF0\naF9\nF30\nVorthographic\ntR.")
        self.assertEqual((camera.target, camera.projection, camera.shift), ([1, 2, 3], "orthographic", [0, 0]))


@unittest.skipUnless(kerf.gpu_count(), "needs a GPU")
class CudaContextTest(unittest.TestCase):
    def test_the_current_context_is_unchanged(self):
        def render_and_get_context():
            renderer = kerf.Renderer("cuda", gpu=kerf.gpu_count() - 1)
            kerf.draw(Solid.cube(1), ["top", "left"], renderer=renderer, depth=True)
            del renderer
            context = ctypes.c_void_p()
            self.assertEqual(ctypes.CDLL("libcuda.so.1").cuCtxGetCurrent(ctypes.byref(context)), 0)
            return context.value

        # A new thread has no context.
        with ThreadPoolExecutor(1) as pool:
            self.assertIsNone(pool.submit(render_and_get_context).result())
