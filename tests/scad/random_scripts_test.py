"""Seeded random scripts give the same result in OpenSCAD 2021.01, in kerf, and in kerf without memoization."""

import os
import random
import re
import subprocess

from cli.support import KerfTest

SEED_COUNT = int(os.environ.get("KERF_RANDOM_SCRIPT_COUNT", "40"))
VARIABLES = ["a", "b", "c", "$p", "$q"]
LITERALS = ["0", "1", "2", "3", "-1", "0.5", "1e-3", "45", "true", "false", "undef", '"ab"', '""', "[]", "[1, 2, 3]"]
OPERATORS = ["+", "+", "-", "*", "*", "/", "%", "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||"]
UNARY_BUILTINS = [
    "len",
    "abs",
    "floor",
    "round",
    "sin",
    "cos",
    "atan",
    "sqrt",
    "norm",
    "min",
    "max",
    "str",
    "is_num",
    "is_list",
    "is_undef",
    "is_string",
]
BINARY_BUILTINS = ["concat", "concat", "str", "search", "cross"]
DEFINITION_COUNT = 4


class ScriptGenerator:
    """A definition calls only those with a lower index, so every script terminates."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.function_count = 0
        self.module_count = 0

    def generate_bindings(self, depth: int) -> str:
        names = self.random.sample(VARIABLES, self.random.randint(1, 2))
        return ", ".join(f"{name} = {self.generate_expression(depth)}" for name in names)

    def generate_arguments(self, depth: int) -> str:
        positional = [self.generate_expression(depth) for _ in range(self.random.randint(0, 2))]
        return ", ".join(positional + [self.generate_bindings(depth)] * (self.random.random() < 0.3))

    def generate_loop_variable(self, depth: int) -> str:
        source = self.random.choice(["[0:2]", "[1, 1, 2]", "[1, 1, 1]", f"[{self.generate_expression(depth)}]"])
        return f"{self.random.choice(VARIABLES)} = {source}"

    def generate_element(self, depth: int) -> str:
        if depth <= 0:
            return self.generate_expression(0)
        forms = ["for ({v}) {g}", "if ({e}) {g}", "if ({e}) ({g}) else {g}", "each {e}", "let ({b}) {g}", "{e}", "{e}"]
        return self.expand(self.random.choice([*forms, "for (i = 0, c = {e}; i < 2; i = i + 1, c = {e}) {g}"]), depth)

    def generate_expression(self, depth: int) -> str:
        if depth <= 0:
            return self.random.choice(self.random.choice([VARIABLES, LITERALS[:8], LITERALS]))
        forms = ["({e} ? {e} : {e})", "[{g}, {g}]", "[{e}, {e}]", "({e})[{e}]", "({e}).y", "(-{e})", "(!{e})", "{e}"]
        forms += ["(let ({b}) {e})", "(function(a, b = {e}) {e})({a})"]
        # 2021.01 mistakes a tail call to another function of the same name for recursion.
        forms += [f"(let (g{depth} = function(c) {{e}}, {{b}}) g{depth}({{e}}))"]
        forms += [f"({{e}} {self.random.choice(OPERATORS)} {{e}})" for _ in range(5)]
        forms += [self.random.choice(UNARY_BUILTINS) + "({e})", self.random.choice(BINARY_BUILTINS) + "({e}, {e})"]
        # 2021.01 skips the second argument of these, and so its side effects, if it rejects the first.
        forms += [self.random.choice(["lookup", "min", "atan2", "pow"]) + f"({{e}}, {self.generate_expression(0)})"]
        forms += [f"f{index}({{a}})" for index in range(self.function_count)]
        forms += ["(echo({e}) {e})", "rands(0, 9, 1)[0]"] * (self.random.random() < 0.1)
        return self.expand(self.random.choice(forms), depth)

    def generate_statement(self, depth: int) -> str:
        if depth <= 0:
            return self.expand(self.random.choice(["echo({e});", "circle(1, $fn = {e});", "children();"]), 3)
        forms = ["for ({v}) {s}", "if ({e}) {s}", "if ({e}) { {s} } else {s}", "let ({b}) {s}", "%union() {s}"]
        forms += ["translate([1, 2]) { c = {e}; $p = {e}; {s} {s} }", "echo($children, $parent_modules);"]
        for index in range(self.module_count):
            forms += [f"m{index}({{a}});", f"m{index}({{a}}) {{ b = {{e}}; {{s}} }}"]
        return self.expand(self.random.choice(forms), depth)

    def expand(self, form: str, depth: int) -> str:
        generators = {
            "a": self.generate_arguments,
            "b": self.generate_bindings,
            "e": self.generate_expression,
            "g": self.generate_element,
            "s": self.generate_statement,
            "v": self.generate_loop_variable,
        }
        return re.sub(r"\{(\w)\}", lambda match: generators[match[1]](depth - 1), form)

    def generate_script(self) -> str:
        lines = ["seeded = rands(0, 1, 1, 7); a = 1; b = [1, 2]; c = 3; $p = 4; $q = 5;"]
        for index in range(DEFINITION_COUNT):
            lines.append(f"function f{index}(a, b = {self.generate_expression(1)}) = {self.generate_expression(3)};")
            self.function_count += 1
        for index in range(DEFINITION_COUNT):
            lines.append(self.expand(f"module m{index}(a = 2, c) {{ b = {{e}}; {{s}} {{s}} }}", 3))
            self.module_count += 1
        return "\n".join(lines + [self.expand("for (i = [0:2]) { echo({e}); {s} }", 4) for _ in range(8)])


class RandomScriptsTest(KerfTest):
    def export_csg(self, program: str, *flags: str, **environment: str) -> tuple[list[str], str]:
        """Returns the message lines and the `.csg` text."""
        command = [program, "a.scad", "-o", "a.csg", *flags]
        run = subprocess.run(command, cwd=self.directory, env=os.environ | environment, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)
        return run.stderr.splitlines(), (self.directory / "a.csg").read_text().replace("-nan", "nan")

    def test_memoization_is_invisible(self) -> None:
        for seed in range(SEED_COUNT):
            (self.directory / "a.scad").write_text(ScriptGenerator(seed).generate_script())
            for flag in ["--dialect=2021", "--dialect=dev"]:
                with self.subTest(seed=seed, flag=flag):
                    unmemoized = self.export_csg(os.environ["KERF"], flag, KERF_NO_MEMOIZATION="1")
                    self.assertEqual(self.export_csg(os.environ["KERF"], flag), unmemoized)

    def test_results_match_openscad(self) -> None:
        if "2021.01" not in subprocess.run(["openscad", "--version"], capture_output=True, text=True).stderr:
            self.skipTest("the installed OpenSCAD is not 2021.01")
        for seed in range(SEED_COUNT):
            (self.directory / "a.scad").write_text(ScriptGenerator(seed).generate_script())
            with self.subTest(seed=seed):
                results = [self.export_csg(program) for program in ("openscad", os.environ["KERF"])]
                expected, actual = ([line for line in lines if line.startswith("ECHO:")] for lines, _ in results)
                self.assertEqual(actual, expected)
                self.assertEqual(results[1][1], results[0][1])
