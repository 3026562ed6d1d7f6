"""Runs the scripts in language/, whose comments give their expected messages in order.

`// expect: TEXT` is an `ECHO:` line, and `// expect warning: TEXT` or `// expect error: TEXT` part of another line.
`// expect 2021: TEXT`, `// expect dev warning: TEXT` and so on apply to one dialect. The installed OpenSCAD 2021.01
must print the same `ECHO:` lines for every script whose name does not start with "dev_".
"""

import re
import subprocess
from pathlib import Path

from cli.support import KerfTest

SCRIPTS = sorted((Path(__file__).parent / "language").glob("*.scad"))
EXPECTATION = re.compile(r"// expect(?: (2021|dev))?(?: (warning|error|deprecated))?: (.*)")


def read_expectations(script: Path, dialect: str) -> list[tuple[str, str]]:
    """Returns the prefix and the text of each expected message."""
    matches = EXPECTATION.findall(script.read_text())
    return [(kind.upper() or "ECHO", text) for only_dialect, kind, text in matches if only_dialect in ("", dialect)]


class LanguageTest(KerfTest):
    def check_script(self, script: Path, dialect: str) -> None:
        expected = read_expectations(script, dialect)
        status = int(any(prefix == "ERROR" for prefix, _ in expected))
        self.run_kerf(script, "-o", "out.echo", f"--dialect={dialect}", expected_status=status)
        lines = [
            line for line in (self.directory / "out.echo").read_text().splitlines() if not line.startswith("TRACE")
        ]
        actual = [tuple(line.split(": ", 1)) for line in lines]
        for index, (prefix, text) in enumerate(expected[: len(actual)]):
            if prefix != "ECHO" and actual[index][0] == prefix and text in actual[index][1]:
                actual[index] = prefix, text
        self.assertEqual(actual, expected)

    def test_scripts_print_their_expected_messages(self) -> None:
        self.assertGreater(len(SCRIPTS), 10)
        for script in SCRIPTS:
            for dialect in ["dev"] if script.name.startswith("dev_") else ["2021", "dev"]:
                with self.subTest(script=script.name, dialect=dialect):
                    self.check_script(script, dialect)

    def test_expectations_match_openscad(self) -> None:
        if "2021.01" not in subprocess.run(["openscad", "--version"], capture_output=True, text=True).stderr:
            self.skipTest("the installed OpenSCAD is not 2021.01")
        output = self.directory / "openscad.echo"
        for script in [script for script in SCRIPTS if not script.name.startswith("dev_")]:
            with self.subTest(script=script.name):
                subprocess.run(["openscad", script, "-o", output], capture_output=True, check=False)
                actual = re.findall(r"(?m)^(ECHO|WARNING|ERROR): (.*)", output.read_text())
                expected = [entry for entry in read_expectations(script, "2021") if entry[0] != "DEPRECATED"]
                self.assertEqual(
                    [(prefix, text if prefix == "ECHO" else "") for prefix, text in actual],
                    [(prefix, text if prefix == "ECHO" else "") for prefix, text in expected],
                )
