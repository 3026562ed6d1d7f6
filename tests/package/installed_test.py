"""Installs the build named by $KERF_BUILD, and uses it from a separate project as the manual describes."""

import os
import re
import shutil

import numpy as np
from cli.support import RECTANGLE_SVG
from PIL import Image

from package.manual import ROOT, extract_code_blocks
from package.support import ConsumerProjectTest


class InstalledTest(ConsumerProjectTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.directory / "prefix"
        self.run_command("cmake", "--install", os.environ["KERF_BUILD"], "--prefix", self.prefix)

    def test_manual_example(self):
        self.check_manual_example(extract_code_blocks("docs/cpp.md", "cmake"), f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_library_exports_only_public_names(self):
        library = next(self.prefix.rglob("libkerf.so"))
        symbols = self.run_command("nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", library)
        public_names = set(re.findall(r"\w+", "".join(header.read_text() for header in self.prefix.rglob("*.h"))))
        self.assertIn("kerf::load_model(", symbols)
        for symbol in symbols.splitlines():
            name = re.match(r"(?:(?:typeinfo|typeinfo name|vtable) for )?kerf::([\w:~]+)", symbol)
            self.assertTrue(name, symbol)
            self.assertLessEqual(set(re.findall(r"\w+", name[1])), public_names, symbol)
            self.assertNotIn("::State::", symbol)

    def test_examples(self):
        self.build_project(
            shutil.copytree(ROOT / "examples", self.directory / "examples"), f"-DCMAKE_PREFIX_PATH={self.prefix}"
        )
        for example in "milling", "panning":
            self.run_command(f"build/{example}")
            with Image.open(self.directory / f"{example}.gif") as animation:
                first_frame = np.asarray(animation.convert("RGB"), int)
                animation.seek(49)
                self.assertGreater(
                    (np.abs(np.asarray(animation.convert("RGB")) - first_frame) > 20).mean(), 0.05, example
                )

    def test_man_page_completion_and_thumbnailer(self):
        share, kerf = self.prefix / "share", self.prefix / "bin/kerf"
        self.assertIn(r"\-\-sheet", (share / "man/man1/kerf.1").read_text())
        completion_script = 'source "$0"; COMP_WORDS=(kerf --turn); COMP_CWORD=1; _kerf "$1"; echo "${COMPREPLY[@]}"'
        self.assertEqual(
            self.run_command("bash", "-c", completion_script, share / "bash-completion/completions/kerf", kerf),
            "--turntable\n",
        )
        entry = dict(
            line.split("=", 1) for line in (share / "thumbnailers/kerf.thumbnailer").read_text().splitlines()[1:]
        )
        for name, text in {"a model.scad": "cube(1);", "rectangle.svg": RECTANGLE_SVG}.items():
            (self.directory / name).write_text(text)
            substitutions = {"kerf": kerf, "%i": self.directory / name, "%o": "thumbnail", "%s": "64"}
            self.run_command(*(substitutions.get(argument, argument) for argument in entry["Exec"].split()))
            self.assertEqual(self.read_image("thumbnail").shape[1:], (64, 4))
