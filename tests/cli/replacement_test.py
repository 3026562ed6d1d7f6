"""How an output replaces an existing file."""

import os
import stat
import unittest

from cli.support import CUBE, RECTANGLE_SVG, KerfTest


class ReplacementTest(KerfTest):
    def setUp(self):
        super().setUp()
        self.files = {
            "a.csg": CUBE,
            "a.scad": 'include <b.csg>\nimport("part.stl");',
            "b.csg": CUBE,
            "part.stl": "solid a\nendsolid\n",
            "a.svg": RECTANGLE_SVG,
            "style.png": "rect { fill: red }",
            "sets.json": '{"parameterSets": {"a": {}}}',
            "out.png": "old image",
            "out.npy": "old array",
        }
        for name, content in self.files.items():
            (self.directory / name).write_text(content)

    def assert_refused(self, command, expected_message, expected_status):
        with self.subTest(command):
            self.assertIn(expected_message, self.run_kerf(*command.split(), expected_status=expected_status))
            self.assertEqual({file.name: file.read_text() for file in self.directory.iterdir()}, self.files)

    def test_input_is_refused_on_every_route(self):
        for command in [
            "a.csg -o a.csg",
            "a.csg -o out.png -d ./a.csg",
            "a.svg -f png -o a.svg",
            "a.svg -s style.png -o style.png",
            "a.scad -p sets.json -P a --export-format param -o sets.json",
            "part.stl -o part.stl",
            "a.scad --export-format asciistl -o a.scad",
            "a.scad -o new.stl -d a.scad",
        ]:
            self.assert_refused(command, "is also an input", 2)
        for command in [
            "a.scad -o b.csg",
            "a.scad -o part.stl",
            "a.scad -o new.png -o part.stl",
            "a.scad -o new.stl -d b.csg",
            "a.scad -f echo -o part.stl",
        ]:
            self.assert_refused(command, "is also read by this input", 1)

    def test_read_only_file_is_not_replaced(self):
        for name in "out.png", "part.stl":
            (self.directory / name).chmod(0o444)
            self.assert_refused(f"a.csg -o {name}", f"{name}: cannot write: the file is read-only", 1)

    def test_image_and_arrays_are_replaced_together(self):
        self.assert_refused("a.csg -o out.png -o new.csg -d rule --depth=out.npy --ids=no/ids.npy", "cannot write", 1)
        self.assert_refused("a.csg -o out.png --depth=out.npy --normals=/dev/full", "No space left", 1)

    def test_symbolic_links_are_written_through(self):
        (self.directory / "images").mkdir()
        (self.directory / "link.png").symlink_to("images/next.png")
        (self.directory / "images/next.png").symlink_to("real.png")
        for size in 8, 9:
            self.run_kerf("a.csg", "-o", "link.png", f"--size={size}")
            self.assertTrue((self.directory / "link.png").is_symlink())
            self.assertEqual(self.read_image("images/real.png").shape, (size, size, 3))
        (self.directory / "loop.png").symlink_to("loop.png")
        self.assertIn("symbolic links", self.run_kerf("a.csg", "-o", "loop.png", expected_status=1))

    def test_mode_is_kept(self):
        (self.directory / "out.png").chmod(0o604)
        self.run_kerf("a.csg", "-o", "out.png", "--depth=out.npy")
        self.assertEqual(stat.S_IMODE((self.directory / "out.png").stat().st_mode), 0o604)
        self.assertEqual(sorted(os.listdir(self.directory)), sorted(self.files))

    @unittest.skipIf(os.geteuid() != 0, "only the superuser can give a file away")
    def test_owner_is_kept(self):
        os.chown(self.directory / "out.png", 1234, 4321)
        self.run_kerf("a.csg", "-o", "out.png")
        status = (self.directory / "out.png").stat()
        self.assertEqual((status.st_uid, status.st_gid), (1234, 4321))
