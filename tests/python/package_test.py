"""The Python bindings, compared with analytic values and with the command's output."""

import gc
import io
import os
import pickle
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from cli.support import RECTANGLE_SVG, SPHERE_MINUS_CUBE, KerfTest
from PIL import Image

import kerf
from kerf import Drawing, Paint, Path, Solid, Transform

DEVICES = ["cpu", "cuda"] if kerf.gpu_count() else ["cpu"]
TOP_CAMERA = kerf.Camera(rotation=(0, 0, 0), distance=10, field_of_view=90, projection="orthographic")
ARRAY_OPTIONS = {"width": 101, "height": 75, "depth": True, "normals": True, "ids": True}


class PackageTest(KerfTest):
    def test_arrays_describe_the_visible_surface(self):
        for device in DEVICES:
            step = Solid.cube(8, centered=True) - Solid.cube((9, 9, 3)).translated((0.5, -4.5, 1))
            frame = kerf.draw(step.colored((1, 0, 0)), TOP_CAMERA, renderer=kerf.Renderer(device), **ARRAY_OPTIONS)
            self.assertEqual((frame.color.shape, frame.color.dtype), ((75, 101, 4), np.uint8))
            np.testing.assert_allclose(frame.depth[37, [45, 58, 99]], [6, 9, np.inf], atol=1e-4)
            np.testing.assert_allclose(frame.normals[37, [45, 99]], [[0, 0, 1], [0, 0, 0]], atol=1e-3)
            self.assertEqual(frame.ids[37, [45, 58, 99]].tolist(), [0, 1, -1])
            self.assertEqual((frame.color[37, 45] > 0).tolist(), [True, False, False, True])

    def test_images_match_the_command(self):
        options = {"width": 90, "height": 70, "edges": True, "look": "studio", "axes": True, "scheme": "Nature"}
        self.render_source(
            SPHERE_MINUS_CUBE, "--imgsize=90,70", "--view=edges,axes", "--look=studio", "--colorscheme=Nature"
        )
        np.testing.assert_array_equal(
            kerf.draw(self.directory / "model.csg", **options).color[..., :3], self.read_image()
        )
        self.render_source(RECTANGLE_SVG, "--width=50", name="rectangle.svg")
        kerf.draw(str(self.directory / "rectangle.svg"), width=50).save(self.directory / "python.png")
        np.testing.assert_array_equal(self.read_image("python.png"), self.read_image())

    def test_hatching_matches_the_command(self):
        self.render_source(SPHERE_MINUS_CUBE, "--section=z:1", "--view=hatching", "--camera=0,0,0,55,0,25,40")
        section = kerf.Section(point=(0, 0, 1))
        frame = kerf.draw(self.directory / "model.csg", kerf.Camera(distance=40), section=section, hatching=True)
        np.testing.assert_array_equal(frame.color[..., :3], self.read_image())

    def test_exact_bounds_of_a_difference(self):
        bounds = (Solid.cube(10) - Solid.cube(20).translated((-1, -1, 9.97))).compute_exact_bounds()
        np.testing.assert_allclose([bounds.low, bounds.high], [[0, 0, 0], [10, 10, 9.97]], atol=1e-9)
        self.assertIsNone(Solid().compute_exact_bounds())

    def test_arrays_share_memory_and_outlive_the_renderer(self):
        for device in DEVICES:
            renderer = kerf.Renderer(device)
            renderer.set_solid(Solid.cube((1, 2, 3)))
            frame = renderer.draw("top", **ARRAY_OPTIONS)
            self.assertTrue(np.shares_memory(frame.color, frame.color))
            views = ["front", "left", "top", (10, 20, 30), TOP_CAMERA]
            single_view_depths = [renderer.draw(view, **ARRAY_OPTIONS).depth for view in views]
            multi_view_frame = renderer.draw(views, **ARRAY_OPTIONS)
            del renderer
            gc.collect()
            np.testing.assert_array_equal(multi_view_frame.depth, single_view_depths)
            np.testing.assert_array_equal([view.normals for view in multi_view_frame], multi_view_frame.normals)
            np.testing.assert_array_equal(multi_view_frame[-3].color, frame.color)

    def test_device_frames_support_dlpack(self):
        for device in DEVICES:
            renderer = kerf.Renderer(device)
            renderer.set_solid(Solid.sphere(3))
            for view in TOP_CAMERA, [TOP_CAMERA, "top"]:
                depth = renderer.draw_on_device(view, **ARRAY_OPTIONS).depth
                self.assertEqual(depth.__dlpack_device__()[0], {"cpu": 1, "cuda": 2}[device])
                if device == "cuda":
                    import torch

                    depth = torch.from_dlpack(depth).cpu()
                np.testing.assert_array_equal(np.from_dlpack(depth), renderer.draw(view, **ARRAY_OPTIONS).depth)

    def test_builders_accept_arrays(self):
        vertices = np.array([[0, 0, 0], [4, 0, 0], [0, 4, 0], [0, 0, 4]])
        wedge = Solid.polyhedron(vertices, np.array([[0, 1, 2], [0, 1, 3], [1, 2, 3], [0, 2, 3]]))
        renderer = kerf.Renderer()
        renderer.set_solid(wedge.transformed(np.diag([2.0, 1, 1, 1])).translated(np.array([1.0, 1, 1])))
        self.assertEqual((renderer.bounds().low, renderer.bounds().high), ([1, 1, 1], [9, 5, 5]))
        with self.assertWarnsRegex(UserWarning, "encloses nothing"):
            Solid.polyhedron(vertices, [])

    def test_drawings_and_paints(self):
        square = Path.rectangle((0, 0, 2, 2))
        texels = np.array([[[255, 0, 0, 255], [0, 0, 255, 255]]], np.uint8)
        dot = Drawing.fill(Path.rectangle((0, 0, 1, 1)), "lime")
        rows = [
            Drawing.fill(square, Paint.gradient((0, 0), (2, 0), [(0, "black"), (1, (1, 1, 1))])),
            Drawing.fill(square, Paint.bitmap(texels, pixelated=True)),
            Drawing.fill(square, Paint.pattern(dot, (0, 0, 2, 1))),
            Drawing.fill(square, "red").layered(clip=dot, opacity=0.2),
            dot.repeated(np.array([[1, 0]])),
            Drawing.stroke(Path().move_to((0, 0.5)).line_to((2, 0.5)), "blue", dashes=[1, 1]),
        ]
        drawing = Drawing.group([row.transformed(Transform.translation(0, 2 * i)) for i, row in enumerate(rows)])
        renderer = kerf.Renderer()
        renderer.set_drawing(drawing)
        red, lime, blue, transparent = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]
        grays = [[64, 64, 64, 255], [191, 191, 191, 255]]
        expected = [
            grays,
            [red, blue],
            [lime, transparent],
            [[51, 0, 0, 51], transparent],
            [transparent, lime],
            [blue, transparent],
        ]
        np.testing.assert_allclose(renderer.draw(kerf.Viewport(), width=2, height=12).color[::2], expected, atol=1)

    def test_each_type_has_a_notebook_preview(self):
        dot = Drawing.fill(Path.ellipse((0, 0), (20, 20)), "red")
        for displayable in (
            Solid.sphere(1),
            dot,
            kerf.parse_model(SPHERE_MINUS_CUBE),
            kerf.parse_svg(RECTANGLE_SVG),
            kerf.draw(dot),
        ):
            self.assertGreater(len(Image.open(io.BytesIO(displayable._repr_png_())).getcolors(10**6)), 1)

    def test_object_with_source_as_str_resolves_includes_in_the_current_directory(self):
        class Part:
            def __str__(self):
                return "include <sizes.scad>\ncube(side, center = true); cube(0);"

        (self.directory / "sizes.scad").write_text("side = 4;")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.directory)
        with self.assertWarnsRegex(UserWarning, "zero"):
            self.assertAlmostEqual(kerf.draw(Part(), TOP_CAMERA, **ARRAY_OPTIONS).depth[37, 50], 8, 4)

    def test_script_lists_parameters_and_evaluates_with_new_values(self):
        script = kerf.Script.parse("// Edge length\nside = 2; // [1:9]\necho(side, $t);\ncube(side, center = true);")
        [side] = script.parameters
        self.assertEqual((side.name, side.description, side.default_value, side.maximum), ("side", "Edge length", 2, 9))
        self.assertEqual(script.dialect, "2021")
        model = script.evaluate({"side": 4}, time=0.5)
        self.assertEqual(model.messages, ["ECHO: 4, 0.5"])
        self.assertAlmostEqual(kerf.draw(model, TOP_CAMERA, **ARRAY_OPTIONS).depth[37, 50], 8, 4)
        self.assertEqual([(frame.module_name, frame.place.line) for frame in model.find_call_stack(0)], [("cube", 4)])
        self.assertEqual(kerf.parse_script("echo([for (i = [2:-1 + 2]) i]);", dialect="dev").messages, ["ECHO: []"])

    def test_loaders_accept_a_timeout_and_confinement(self):
        with self.assertRaisesRegex(kerf.Error, "time limit"):
            kerf.parse_script("function f(k) = k > 1e15 ? 1 : f(2 * k) + f(2 * k + 1); cube(f(1));", timeout=0.2)
        (self.directory / "a.off").write_text("OFF 3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")
        source = f'import("{self.directory}/a.off");'
        with self.assertRaisesRegex(kerf.Error, "outside"):
            kerf.parse_model(source, confine=True)
        self.assertIsInstance(kerf.parse_model(source, confine=True, allowed_folders=[self.directory]).solid, Solid)

    def test_errors_have_a_source_location(self):
        file = self.directory / "caf\udce9.csg"
        file.write_bytes(b"cube(1);\n  \xff(")
        with self.assertRaises(kerf.Error) as raised:
            kerf.load(file)
        error = pickle.loads(pickle.dumps(raised.exception))
        self.assertEqual((error.file, error.line), (str(file), 2))
        frame = kerf.draw(Solid())
        for invalid_call in (
            lambda: frame.depth,
            lambda: frame.save(self.directory / "a.tiff"),
            lambda: frame.save(self.directory / "missing" / "a.png"),
            lambda: kerf.draw(Solid(), "above"),
            lambda: kerf.draw(Solid(), []),
            lambda: kerf.draw(Solid(), width=0),
            lambda: Solid.cube(1).colored((255, 0, 0)),
        ):
            self.assertRaises(kerf.Error, invalid_call)
        self.assertRaises(TypeError, lambda: kerf.draw(Solid(), look="oil"))

    def test_threads_may_share_a_renderer(self):
        renderer = kerf.Renderer("cpu")
        renderer.set_solid(kerf.parse_model(SPHERE_MINUS_CUBE).solid)
        views = [(50, 0, angle_degrees) for angle_degrees in range(32)]
        with ThreadPoolExecutor(4) as pool:
            frames = list(pool.map(lambda view: renderer.draw(view, **ARRAY_OPTIONS).color, views))
        np.testing.assert_array_equal(frames, renderer.draw(views, **ARRAY_OPTIONS).color)

    def test_load_releases_the_gil(self):
        pipe = self.directory / "late.csg"
        os.mkfifo(pipe)
        writer = threading.Thread(target=lambda: (time.sleep(0.05), pipe.write_text("cube(0);")))
        writer.start()
        self.assertEqual(len(kerf.load(pipe).warnings), 1)
        writer.join()
