"""A variant of a file (encoding, line endings, name) renders like the original, or the error names the cause."""

import gzip
import os
import re
import struct
import subprocess
import zipfile
from pathlib import Path

import numpy as np

from cli.support import KerfTest

SAMPLES = Path(__file__).parent.parent / "samples"
TEXT_SAMPLES = ["bracket.csg", "bracket.scad", "wedge.stl", "tent.off", "tent.obj", "plate.dxf", "hill.dat"]
TEXT_SAMPLES += ["wedge.ply", "wedges.gltf"]
XML_SAMPLES = ["sign.svg", "wedge.amf", "wedges.model"]


def read_sample(sample):
    return (SAMPLES / sample).read_text(encoding="utf-8")


def encode_xml_sample(sample, name, codec):
    return read_sample(sample).replace("UTF-8", name).encode(codec)


class InputVariantsTest(KerfTest):
    def write_input(self, name, content):
        """Writes a file and returns the path to render, which is a wrapper for a height map or a 3MF model part."""
        file = self.directory / name
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content)
        if file.suffix.lower() == ".dat":
            file.with_suffix(".csg").write_text(f'surface(file = "{file.name}");', encoding="utf-8")
            return file.with_suffix(".csg")
        if file.suffix.lower() == ".model":
            with zipfile.ZipFile(file.with_suffix(".3MF"), "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("3D/3dmodel.model", content)
            return file.with_suffix(".3MF")
        return file

    def render_input(self, name, content, **options):
        self.assertEqual(self.run_kerf(self.write_input(name, content), "-o", "out.png", "--size=64", **options), "")
        return self.read_image()

    def assert_variants_match(self, sample, variants):
        reference = self.render_input(sample, read_sample(sample).encode())
        self.assertGreater(len(np.unique(reference)), 4)
        for variant, content in variants.items():
            with self.subTest(sample=sample, variant=variant):
                np.testing.assert_array_equal(self.render_input(sample, content), reference)

    def render_expecting_failure(self, name, content):
        return self.run_kerf(self.write_input(name, content), "-o", "out.png", expected_status=1)

    def test_bom_line_endings_and_whitespace(self):
        for sample in TEXT_SAMPLES + XML_SAMPLES:
            text = read_sample(sample)
            variants = {
                "byte order mark": text.encode("utf-8-sig"),
                "CRLF": text.replace("\n", "\r\n").encode(),
                "CR": text.replace("\n", "\r").encode(),
                "no final newline": text.rstrip().encode(),
                "trailing whitespace": text.replace("\n", " \t\n").encode() + b"\n\n",
            }
            if sample == "bracket.scad":
                # OpenSCAD ends a comment only at a line feed.
                del variants["CR"]
            self.assert_variants_match(sample, variants)

    def test_input_that_openscad_would_misread_is_reported(self):
        self.write_input("marked.scad", "cube();".encode("utf-8-sig"))
        self.assertEqual(self.render_source("include <marked.scad>", name="a.scad"), "")
        (self.directory / "out.png").unlink()
        self.assertIn("CR alone", self.render_expecting_failure("a.scad", b"// A cube.\rcube();"))
        self.assertRegex(self.render_expecting_failure("a.scad", b"cube();\n\0sphere();"), "a.scad:2:1: .* byte 0x00")

    def test_script_with_a_bom_resolves_all_dependencies(self):
        self.write_input("parts/wedge.stl", read_sample("wedge.stl").encode())
        self.write_input("parts/near.scad", b"module near() import('wedge.stl');".replace(b"'", b'"'))
        self.write_input("library/far.scad", b"module far(r) sphere(r);")
        self.write_input("sets.json", b'{"parameterSets": {"big": {"r": "7"}}, "fileFormatVersion": "1"}')
        script = "r = 2;\ninclude <near.scad>\nuse <far.scad>\nnear(); far(r);"
        flags = ["-o", "out.png", "-p", "sets.json", "-P", "big", "-d", "#rule", "--hardwarnings"]
        results = []
        for codec in "utf-8", "utf-8-sig":
            self.write_input("parts/$a #1.scad", script.encode(codec))
            self.run_kerf("parts/$a #1.scad", *flags, env={**os.environ, "OPENSCADPATH": "library"})
            results.append((self.read_image().tolist(), sorted((self.directory / "#rule").read_text().split())))
        self.assertEqual(*results)
        self.assertIn("/parts/$$a\\ \\#1.scad", (self.directory / "#rule").read_text())
        self.assertIn(
            "a.scad:2:6: Parser error", self.render_expecting_failure("a.scad", "\ncube(;".encode("utf-8-sig"))
        )

    def test_xml_in_any_encoding(self):
        for sample in XML_SAMPLES:
            encodings = [("UTF-16", "utf-16"), ("UTF-16BE", "utf-16-be"), ("UTF-32", "utf-32")]
            encodings += [("ISO-8859-1", "latin-1"), ("windows-1252", "cp1252"), ("UTF-8", "utf-16")]
            self.assert_variants_match(
                sample, {codec: encode_xml_sample(sample, name, codec) for name, codec in encodings}
            )

    def test_invalid_utf8_is_reported(self):
        for sample in TEXT_SAMPLES:
            with self.subTest(sample):
                for codec in "utf-16", "utf-16-le", "utf-16-be":
                    self.assertIn(
                        "save it as UTF-8", self.render_expecting_failure(sample, read_sample(sample).encode(codec))
                    )
                self.assertIn(
                    "compressed with gzip",
                    self.render_expecting_failure(sample, gzip.compress(read_sample(sample).encode())),
                )
        for sample in ["bracket.csg", "bracket.scad", "sign.svg"]:
            with self.subTest(sample):
                file = self.write_input(sample, read_sample(sample).encode("latin-1"))
                self.assertIn("not valid UTF-8", self.run_kerf(file, "-o", "out.png"))

    def test_file_names_and_locales(self):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", self.directory / "de_DE.UTF-8"], check=True)
        german_environment = {**os.environ, "LOCPATH": str(self.directory), "LC_ALL": "de_DE.UTF-8"}
        self.assertEqual(subprocess.check_output(["locale", "decimal_point"], env=german_environment), b",\n")
        for sample in TEXT_SAMPLES + XML_SAMPLES:
            with self.subTest(sample):
                content = read_sample(sample).encode()
                reference = self.render_input(sample, content)
                np.testing.assert_array_equal(
                    self.render_input(f"Mes pièces/l'été (2) {sample.upper()}", content), reference
                )
                np.testing.assert_array_equal(self.render_input(sample, content, env=german_environment), reference)

    def test_decimal_comma_is_reported(self):
        for sample in ["wedge.stl", "tent.off", "tent.obj", "plate.dxf", "hill.dat", "wedge.ply", *XML_SAMPLES[1:]]:
            with self.subTest(sample):
                content = re.sub(r"(\d)\.([1-9])", r"\1,\2", read_sample(sample)).encode()
                self.assertRegex(
                    self.render_expecting_failure(sample, content), r"expected a number.*found '-?\d+,\d+'"
                )

    def test_material_libraries_and_parameter_sets(self):
        self.write_input("a.obj", b"mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 0 1\nusemtl r\xc3\xa9\nf 1 2 3\n")
        self.write_input("a.scad", b"r = 1;\ncolor([r, 0, 0]) cube();")
        for name, text, arguments in [
            ("a.mtl", "newmtl ré\nKd 0.5 0 0\n", ["a.obj"]),
            ("a.json", '{"parameterSets":\n{"ré": {"r": "0.5"}}}\n', ["a.scad", "-p", "a.json", "-P", "ré"]),
        ]:
            for content, expected_message in [
                (text.encode(), ""),
                (text.encode("utf-8-sig"), ""),
                (text.replace("\n", "\r\n").encode(), ""),
                (text.replace("\n", "\r").encode(), ""),
                (text.encode("utf-16"), "save it as UTF-8"),
                (text.encode("utf-16-le"), "save it as UTF-8"),
                (text.replace("0.5", "0,5").encode(), "0,5"),
            ]:
                with self.subTest(name=name, content=content):
                    self.write_input(name, content)
                    flags = ["-o", "out.png", "--size=16", "--camera=front", "--strict"]
                    messages = self.run_kerf(*arguments, *flags, expected_status=1 if expected_message else 0)
                    self.assertIn(expected_message, messages)
                    red, green, _ = self.read_image()[9, 6]
                    self.assertTrue(40 < red <= 128 and green == 0, (red, green))

    def test_ply_faces_without_indices_are_reported(self):
        content = read_sample("wedge.ply").replace("vertex_indices", "corners").encode()
        self.assertIn("no list property 'vertex_indices'", self.render_expecting_failure("a.ply", content))

    def test_stl_forms(self):
        text = read_sample("wedge.stl")
        triangles = np.array([line.split()[1:] for line in text.splitlines() if "vertex" in line], float).reshape(4, 9)
        records = struct.pack("<I", 4) + b"".join(struct.pack("<12fH", 0, 0, 0, *triangle, 0) for triangle in triangles)
        variants = {
            "binary": bytes(80) + records,
            "binary that begins with solid": b"solid wedge\nfacet".ljust(80) + records,
            "binary with trailing bytes": bytes(80) + records + b"\r\n",
            "upper case": text.upper().encode(),
            "exponents": text.replace("10.5", "+1.05E+001").encode(),
            "Latin-1 name": text.replace("wedge", "pièce").encode("latin-1"),
        }
        self.assert_variants_match("wedge.stl", variants)
        self.assertIn(
            "contains 0 of its 4 triangles", self.render_expecting_failure("cut.stl", b"solid".ljust(80) + records[:9])
        )

    def test_gzip_with_the_svg_extension(self):
        content = read_sample("sign.svg").encode()
        members = gzip.compress(content[:200]) + gzip.compress(content[200:])
        self.assert_variants_match("sign.svg", {"gzip": gzip.compress(content), "two members": members})
        self.assertIn("corrupt or truncated", self.render_expecting_failure("sign.svg", gzip.compress(content)[:-20]))
