"""Prints Markdown tables one row at a time."""

from statistics import geometric_mean


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print("|---" * len(names) + "|")


def print_row(*cells: str | float | None) -> None:
    def format_cell(cell: str | float | None) -> str:
        if cell is None or isinstance(cell, str):
            return cell or "-"
        return f"{cell:.0f}" if cell >= 100 else f"{cell:#.3g}"

    print("|", " | ".join(map(format_cell, cells)), "|", flush=True)


def print_speedup_summary(groups: dict[str, dict[str, float]]) -> None:
    """Prints a row per group. Each group maps a model's name to kerf's speedup on that model."""
    print_header("Comparison", "Inputs", "Geometric mean speedup", "Minimum speedup", "Input with the minimum")
    for name, speedups in groups.items():
        if speedups:
            worst = min(speedups, key=speedups.__getitem__)
            print_row(name, str(len(speedups)), geometric_mean(speedups.values()), speedups[worst], worst)
