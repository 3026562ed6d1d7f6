"""The `.csg`, `.echo` and `.param` outputs, and the options that concern a script's evaluation."""

import json
import os
import re
import shutil
import subprocess

from cli.support import KerfTest

EVERY_NODE = """
    %cube([1, 2, 3], center = true); #sphere(d = 3, $fn = 9); cylinder(2, 1, 0); circle(); square(2);
    polygon([[0, 0], [1, 0], [1e7, 1 / 3]]); polyhedron([[0, 0, 0]], [[0, 0, 0]], 3); text("a", halign = "center");
    translate([1, 2]) rotate([10, 20, 30]) rotate(40, [1, 1, 0]) scale(2) mirror([1, 1, 0]) multmatrix([[1, 1]]) cube();
    color("teal", 0.5) render() hull() minkowski() resize([1, 2], true) difference() intersection() union() cube();
    linear_extrude(5, twist = 9) offset(1) projection(true) rotate_extrude(angle = 90) offset(delta = 1) square();
    module two() { children(0); children(); } two() for (i = [1, 2]) if (i > 1) cube(i); intersection_for(i = 1) cube();
    import("a.stl"); import("a.svg", center = true); surface("a.dat");
"""


class ScriptOutputsTest(KerfTest):
    def export(self, source: str, output: str, *flags: str, expected_status: int = 0) -> str:
        (self.directory / "a.scad").write_text(source)
        self.messages = self.run_kerf("a.scad", "-o", output, *flags, expected_status=expected_status)
        return (self.directory / output).read_text()

    def test_csg_equals_that_of_openscad(self) -> None:
        actual = self.export(EVERY_NODE, "a.csg")
        subprocess.run(["openscad", "a.scad", "-o", "b.csg"], cwd=self.directory, check=True, capture_output=True)
        self.assertEqual(actual, re.sub(r", timestamp = \d+", "", (self.directory / "b.csg").read_text()))

    def test_echo_file_has_the_error_and_its_call_stack(self) -> None:
        source = "function f(x) =\n  assert(x) x;\nmodule m()\n  cube(f(0));\necho(1); m();"
        self.assertEqual(
            self.export(source, "a.echo", expected_status=1).splitlines(),
            [
                "ECHO: 1",
                "ERROR: Assertion 'x' failed at a.scad:2:3",
                "TRACE: called by 'f' at a.scad:4:8",
                "TRACE: called by 'cube' at a.scad:4:3",
                "TRACE: called by 'm' at a.scad:5:10",
            ],
        )
        self.assertEqual(self.export(source, "a.echo", "--trace-depth=0", expected_status=1).count("TRACE"), 0)

    def test_parameters(self) -> None:
        source = '// Wall\nwall = 2; // [1:5]\n/* [Look] */\nside = "l"; // [l:Left, r:Right]\n'
        wall, side = json.loads(self.export(source, "a.param"))["parameters"]
        self.assertEqual(
            wall,
            {"name": "wall", "caption": "Wall", "group": "Parameters", "type": "number", "initial": 2}
            | {"min": 1, "max": 5, "step": 1},
        )
        self.assertEqual((side["group"], side["options"][1]), ("Look", {"name": "Right", "value": "r"}))

    def test_parameter_sets_beat_definitions_and_unused_names_warn(self) -> None:
        values = {"wall": "9", "size": "[4, 5]", "flag": "3", "typo": "1"}
        (self.directory / "sets.json").write_text(json.dumps({"parameterSets": {"big": values}}))
        source = "wall = 2; // [1:5]\nsize = [1, 1];\nflag = true;\necho(wall, size, flag);"
        flags = ["-p", "sets.json", "-P", "big", "-Dwall=3", "-Dwidht=1"]
        self.assertEqual(self.export(source, "a.echo", *flags), "ECHO: 9, [4, 5], true\n")
        self.assertEqual(re.findall(r"kerf: warning: .*?'(\w+)'", self.messages), ["flag", "typo", "widht"])
        self.assertEqual(self.export(source, "a.echo", *flags, "--dialect=dev"), "ECHO: 5, [4, 5], true\n")

    def test_dialect_from_the_environment(self) -> None:
        (self.directory / "a.scad").write_text("echo(version()[0] > 2021);")
        environment = os.environ | {"KERF_DIALECT": "dev"}
        self.assertEqual(self.run_kerf("a.scad", "-o", "a.csg", env=environment), "ECHO: true\n")
        self.assertEqual(self.run_kerf("a.scad", "-o", "a.csg", "--dialect=2021", env=environment), "ECHO: false\n")

    def test_development_flags_and_animation_shards(self) -> None:
        flags = ["--enable=all", "--backend=manifold", "--summary", "all", "-O", "export-pdf/paper-size=a3"]
        flags += ["--animate=4", "--animate_sharding=2/2", "--imgsize=8,8", "-o", "out.echo"]
        self.render_source("echo($t); cube();", *flags, name="a.scad")
        names = sorted(file.name for file in self.directory.glob("out*"))
        self.assertEqual(names, ["out00002.echo", "out00002.png", "out00003.echo", "out00003.png"])
        self.assertEqual((self.directory / "out00003.echo").read_text(), "ECHO: 0.75\n")
        messages = self.run_kerf("a.scad", "-o", "out.png", "--animate_sharding=1/2", expected_status=2)
        self.assertIn("--animate_sharding requires --animate", messages)

    def test_font_files_and_the_font_path(self) -> None:
        for directory, name in [("installed", "Liberation Sans"), ("extra", "Liberation Mono")]:
            (self.directory / directory).mkdir()
            font = subprocess.check_output(["fc-match", "--format=%{file}", name], text=True)
            shutil.copy(font, self.directory / directory / "font.ttf")
        configuration = self.directory / "fonts.conf"
        directories = f"<dir>{self.directory}/installed</dir><cachedir>{self.directory}/cache</cachedir>"
        configuration.write_text(f"<fontconfig>{directories}</fontconfig>")
        source = 'echo(fontmetrics(font = "Liberation Mono").font.family);'
        for prefix, font_path, family in [
            ("", "", "Sans"),
            ("use <extra/font.ttf>", "", "Mono"),
            ("", "extra", "Mono"),
        ]:
            (self.directory / "a.scad").write_text(prefix + source)
            environment = os.environ | {"FONTCONFIG_FILE": str(configuration), "OPENSCAD_FONT_PATH": font_path}
            self.assertEqual(self.run_kerf("a.scad", "-o", "a.csg", env=environment), f'ECHO: "Liberation {family}"\n')

    def test_dxf_measurements(self) -> None:
        lines = "0 LINE 8 mark 10 0 20 1 11 4 21 1 0 LINE 8 mark 10 3 20 0 11 3 21 5"
        dimension = "0 DIMENSION 1 span 70 1 13 0 23 0 14 3 24 4"
        (self.directory / "a.dxf").write_text("\n".join(f"0 SECTION 2 ENTITIES {lines} {dimension} 0 ENDSEC".split()))
        source = 'echo(dxf_dim(file = "a.dxf", name = "span", scale = 2), dxf_cross(file = "a.dxf", layer = "mark"));'
        self.assertEqual(self.export(source, "a.echo"), "ECHO: 10, [3, 1]\n")
