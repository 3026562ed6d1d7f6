"""Datasets on a real scheduler and real workers, on loopback."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
from cli.support import RECTANGLE_SVG, KerfTest
from distributed import Client, LocalCluster

import kerf
from kerf.datasets import draw_files

VIEWS = {"top": "top", "low": (80, 0, 30), "fixed": kerf.Camera(distance=60)}
OPTIONS = {"width": 64, "height": 48, "depth": True}


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise TimeoutError


class ClusterTest(KerfTest):
    def start_dask(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0", f"--scheduler-file={self.directory}/scheduler.json"]
        process = subprocess.Popen(command, cwd=self.directory, stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def test_all_outputs_are_complete_after_a_worker_is_killed(self):
        self.start_dask("scheduler", "--port=0")
        workers = [
            self.start_dask("worker", "--no-nanny", "--nthreads=1", f"--local-directory={self.directory}") for _ in "ab"
        ]
        with Client(scheduler_file=str(self.directory / "scheduler.json"), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        address = json.loads((self.directory / "scheduler.json").read_text())["address"]
        files = [self.directory / f"part{index}.scad" for index in range(40)]
        for index, file in enumerate(files):
            file.write_text(f"difference() {{ cube(10, true); sphere({5 + index / 20}); }}")
        output_directory = self.directory / "out"

        def render_dataset():
            return draw_files(
                files,
                output_directory / "{stem}-{view}.png",
                VIEWS,
                scheduler=address,
                device="cpu",
                progress=False,
                **OPTIONS,
            )

        with ThreadPoolExecutor() as pool:
            future = pool.submit(render_dataset)
            wait_until(lambda: len(list(output_directory.glob("*.png"))) >= 15)
            workers[0].kill()
            self.assertLess(len(list(output_directory.glob("*.png"))), 120)
            self.assertEqual(future.result(timeout=120).failed, {})
        for file in files:
            for name, frame in zip(VIEWS, kerf.draw(file, list(VIEWS.values()), **OPTIONS), strict=True):
                np.testing.assert_array_equal(self.read_image(f"out/{file.stem}-{name}.png"), frame.color[..., :3])
                np.testing.assert_array_equal(np.load(output_directory / f"{file.stem}-{name}.depth.npy"), frame.depth)

        (output_directory / "part7-low.depth.npy").unlink()
        original_inode = (output_directory / "part7-top.png").stat().st_ino
        second_result = render_dataset()
        self.assertEqual((second_result.drawn, len(second_result.skipped)), ([files[7]], 39))
        self.assertEqual((output_directory / "part7-top.png").stat().st_ino, original_inode)

    def test_command_starts_a_cluster_and_lists_failures(self):
        (self.directory / "other").mkdir()
        inputs = {
            "a.csg": "cube(1); cube(0);",
            "bad.csg": "cube(1);\n}",
            "rectangle.svg": RECTANGLE_SVG,
            "other/a.csg": "sphere(1);",
        }
        for name, text in inputs.items():
            (self.directory / name).write_text(text)
        (self.directory / "list.txt").write_text("\n".join([*inputs, "missing.stl"]))
        command = [
            sys.executable,
            "-m",
            "kerf._dataset_command",
            "@list.txt",
            "-o",
            "out/{stem}/{view}.png",
            "--size=32",
        ]
        result = subprocess.run(
            [*command, "--turntable=2", "--workers=1"], cwd=self.directory, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, 1, result.stderr)
        for line in (
            "bad.csg:2:1: ",
            "is also an output of",
            "missing.stl",
            "warning: ",
            "2 drawn, 0 already finished, 3 failed",
        ):
            self.assertIn(line, result.stderr)
        written_files = {str(file.relative_to(self.directory / "out")) for file in self.directory.glob("out/*/*")}
        views = "a/00000", "a/00001", "rectangle/page"
        self.assertEqual(written_files, {view + suffix for view in views for suffix in (".png", ".view.json")})
        self.assertEqual(self.read_image("out/rectangle/page.png").shape, (16, 32, 4))
        self.assertEqual(
            subprocess.run([*command, "--views=above"], cwd=self.directory, capture_output=True).returncode, 2
        )


class ResumeTest(KerfTest):
    @classmethod
    def setUpClass(cls):
        cluster = LocalCluster(
            n_workers=1, threads_per_worker=2, processes=False, host="127.0.0.1", protocol="tcp", dashboard_address=None
        )
        cls.addClassCleanup(cluster.close)
        cls.scheduler_address = cluster.scheduler_address

    def write_files(self, texts):
        for name, text in texts.items():
            (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
            (self.directory / name).write_text(text)

    def render(self, pattern="{dir}/{name}-{view}.png", **options):
        options = {"scheduler": self.scheduler_address, "progress": False, **OPTIONS, **options}
        return draw_files([self.directory / "in"], self.directory / "out" / pattern, **options)

    def get_drawn_names(self, **options):
        report = self.render(**options)
        self.assertEqual(report.failed, {})
        return [file.name for file in report.drawn]

    def test_a_dxf_file_is_seen_from_the_top_by_default(self):
        self.write_files({"in/a.dxf": "0\nCIRCLE\n40\n9\n", "in/b.csg": "cube(1);"})
        self.assertEqual(self.get_drawn_names(), ["a.dxf", "b.csg"])
        self.assertTrue((self.directory / "out/b.csg-diagonal.png").exists())
        manifest = json.loads((self.directory / "out/a.dxf-default.view.json").read_text())
        np.testing.assert_allclose(manifest["extrinsics"][2][:3], [0, 0, -1], atol=1e-9)
        self.assertEqual(self.get_drawn_names(), [])

    def test_camera_matrices_back_project_the_depths(self):
        self.write_files({"in/x/a.csg": "cube([4, 6, 8], center = true);"})
        calibrated = kerf.Camera(distance=30, shift=(0.1, -0.2), pixel_aspect=1.5)
        for projection in "perspective", "orthographic":
            self.render(views={**VIEWS, "calibrated": calibrated}, projection=projection)
            for view in *VIEWS, "calibrated":
                camera = json.loads((self.directory / f"out/x/a.csg-{view}.view.json").read_text())
                depth = np.load(self.directory / f"out/x/a.csg-{view}.depth.npy")
                self.assertEqual((camera["height"], camera["width"], camera["projection"]), (*depth.shape, projection))
                rows, columns = np.nonzero(np.isfinite(depth))
                z = depth[rows, columns]
                x, y, ones = np.linalg.solve(camera["intrinsics"], [columns, rows, np.ones_like(z)])
                scale = z if projection == "perspective" else 1
                points = np.linalg.solve(camera["extrinsics"], [x * scale, y * scale, z, ones])[:3].T
                np.testing.assert_allclose((np.abs(points) - [2, 3, 4]).max(axis=1), 0, atol=1e-3)
                self.assertGreater(len(points), 50)

    def test_only_stale_views_are_rendered_again(self):
        script = "include <../size.scad>\ncube([1, 1, size]);"
        self.write_files({"in/a.scad": script, "size.scad": "size = 1;", "in/b.svg": RECTANGLE_SVG})
        # The first release wrote no manifests.
        self.write_files({"out/a.scad-diagonal.png": "stale", "out/a.scad-diagonal.depth.npy": "stale"})
        self.assertEqual(self.get_drawn_names(), ["a.scad", "b.svg"])
        self.assertEqual(self.read_image("out/a.scad-diagonal.png").shape, (48, 64, 3))
        self.write_files({"in/a.scad": script})
        self.assertEqual(self.get_drawn_names(), [])
        for changed_files, expected in [
            ({"size.scad": "size = 2;"}, "a.scad"),
            ({"in/b.svg": RECTANGLE_SVG.replace("0a0", "a00")}, "b.svg"),
            ({"out/a.scad-diagonal.depth.npy": "overwritten"}, "a.scad"),
            ({"out/a.scad-diagonal.view.json": "[1"}, "a.scad"),
        ]:
            self.write_files(changed_files)
            self.assertEqual(self.get_drawn_names(), [expected], changed_files)
        manifest = json.loads((self.directory / "out/b.svg-page.view.json").read_text())
        self.write_files({"out/b.svg-page.view.json": json.dumps(manifest | {"version": 2})})
        self.assertEqual(self.get_drawn_names(), ["b.svg"])
        self.assertEqual(self.get_drawn_names(views={"diagonal": (10, 0, 0)}), ["a.scad"])
        self.assertEqual(self.get_drawn_names(background="red"), ["a.scad", "b.svg"])

    def test_parameter_sets(self):
        sets = {"tall": {"size": "5", "label": "7"}, "../flat": {"size": "0.5"}}
        script = 'size = 1;\nlabel = "a";\nassert(is_string(label));\ncube([9, 9, size]);'
        self.write_files({"in/a.scad": script, "in/a.json": json.dumps({"parameterSets": sets}), "in/b.scad": script})
        options = {"pattern": "{stem}-{set}.png", "views": {"top": kerf.Camera((4, 4, 0), (0, 0, 0), 10)}}

        def get_heights():
            return {file.name: round(10 - float(np.load(file).min()), 3) for file in self.directory.glob("out/*.npy")}

        self.assertEqual(self.get_drawn_names(parameter_sets=True, **options), ["a.scad", "b.scad"])
        self.assertEqual(get_heights(), {"a-tall.depth.npy": 5, "a-_._flat.depth.npy": 0.5, "b-default.depth.npy": 1})
        self.assertEqual(self.get_drawn_names(parameter_sets=self.directory / "in/a.json", **options), ["b.scad"])
        self.get_drawn_names(parameter_sets={"tall": {"size": np.float32(3)}}, **options)
        self.assertEqual(get_heights()["a-tall.depth.npy"], 3)
        self.write_files({"in/b.json": "{}"})
        self.assertIn("parameterSets", self.render(parameter_sets=True, **options).failed[self.directory / "in/b.scad"])
        self.assertRaisesRegex(kerf.Error, "{set}", self.render, parameter_sets=True)

    def test_an_unusable_gpu_falls_back_to_the_cpu(self):
        self.write_files({"in/a.csg": "cube(1);"})
        open_renderer = kerf.Renderer
        failing_renderer = mock.Mock(device="cuda", **{"set_solid.side_effect": kerf.Error("CUDA is out of memory")})
        for open_gpu in mock.Mock(side_effect=kerf.Error("CUDA is busy")), mock.Mock(return_value=failing_renderer):
            with (
                mock.patch.dict("kerf.datasets._devices._renderers", clear=True),
                mock.patch("kerf.gpu_count", return_value=1),
                mock.patch(
                    "kerf.Renderer", lambda device, f=open_gpu, **_: f() if device == "cuda" else open_renderer(device)
                ),
            ):
                self.assertEqual(len(self.render(device="cuda", overwrite=True).failed), 1)
                report = self.render(overwrite=True)
                self.assertIn("renders on the CPU: CUDA is", report.warnings[report.drawn[0]][0])
                self.assertEqual(self.render(overwrite=True).warnings, {})
