"""The `kerf-dataset` command."""

import argparse
import sys

import kerf


def _make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "kerf-dataset", description="Renders many files on a Dask cluster.", fromfile_prefix_chars="@"
    )
    add_argument = parser.add_argument
    add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="a model, a drawing or a directory; @LIST reads paths from a file, one per line",
    )
    add_argument(
        "-o",
        "--output",
        required=True,
        help="output path pattern with {dir}, {stem}, {name}, {set} and {view}, such as 'out/{stem}-{view}.png'",
    )
    sweep_options = parser.add_mutually_exclusive_group()
    sweep_options.add_argument(
        "--sweep",
        dest="parameter_sets",
        action="store_true",
        help="render each parameter set in the NAME.json beside each NAME.scad",
    )
    sweep_options.add_argument(
        "-p", dest="parameter_sets", metavar="FILE", help="render each parameter set in this customizer file"
    )
    add_argument(
        "--views", metavar="LIST", help="named views, such as front,top (default: diagonal, or top for a flat DXF file)"
    )
    add_argument("--turntable", type=int, metavar="N", help="render N numbered views around z instead of --views")
    add_argument("--size", type=int, default=512, metavar="N", help="image width and height in pixels (default: 512)")
    add_argument("--background", metavar="COLOR", help="a CSS color, or transparent")
    add_argument("--look", choices=["plain", "studio"], default="plain")
    add_argument("--edges", action="store_true", help="draw feature edges")
    for array_name in "depth", "normals", "ids":
        add_argument(f"--{array_name}", action="store_true", help=f"also write NAME.{array_name}.npy")
    add_argument("--overwrite", action="store_true", help="also render outputs that are current")
    add_argument("--timeout", type=float, default=0, metavar="SECONDS", help="fail a file that takes longer to load")
    add_argument(
        "--confine", action="store_true", help="restrict a model's reads to its directory and the library path"
    )
    add_argument("--scheduler", metavar="ADDRESS", help="use this Dask scheduler instead of a local cluster")
    add_argument("--workers", type=int, metavar="N", help="local worker count (default: one per GPU, or else per core)")
    add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    add_argument("-q", "--quiet", action="store_true", help="print only failures")
    return parser


def main() -> int:
    parser = _make_parser()
    arguments = vars(parser.parse_args())
    size, quiet, view_count = (arguments.pop(name) for name in ("size", "quiet", "turntable"))
    if arguments["views"] is not None:
        arguments["views"] = arguments["views"].split(",")
    if view_count is not None:
        x_degrees, _, z_degrees = kerf.view_rotation("diagonal")
        arguments["views"] = {
            f"{index:05}": (x_degrees, 0, z_degrees + 360 * index / view_count) for index in range(view_count)
        }
    try:
        from kerf.datasets import draw_files
    except ModuleNotFoundError as error:
        parser.exit(1, f"kerf: error: {error}; install kerf[cluster]\n")
    try:
        report = draw_files(**arguments, width=size, height=size, progress=not quiet and sys.stderr.isatty())
    except kerf.Error as error:
        parser.error(str(error))
    except OSError as error:
        parser.exit(1, f"kerf: error: {error}\n")
    for file, message in report.failed.items():
        print(f"kerf: error: {message if message.startswith(str(file)) else f'{file}: {message}'}", file=sys.stderr)
    if not quiet:
        for warning in (line for lines in report.warnings.values() for line in lines):
            print(f"kerf: warning: {warning}", file=sys.stderr)
        print(
            f"kerf: {len(report.drawn)} drawn, {len(report.skipped)} already finished, {len(report.failed)} failed",
            file=sys.stderr,
        )
    return 1 if report.failed else 0


if __name__ == "__main__":
    sys.exit(main())
