"""Generates scripts whose time goes to host geometry: 2D Booleans, triangulation and boundary evaluation."""

import math
from pathlib import Path

PLATE = """module plate() difference() {{
  cube([3 * {rows}, 3 * {rows}, 2]);
  for (x = [1 : {rows}], y = [1 : {rows}])
    translate([3 * x - 1.5, 3 * y - 1.5, -1]) cylinder(r = 1, h = 4, $fn = 16);
}}
"""
BALL = """module ball() difference() {{
  sphere(50, $fn = 32);
  for (i = [0.5 : 10 : {count}], j = [0 : 9])
    rotate([0, acos(1 - 2 * (i + j) / {count}), 137.508 * (i + j)])
      translate([0, 0, 50]) sphere(70 / sqrt({count}), $fn = 12);
}}
"""
SPIKES = """n = {count};
radii = rands({inner_radii}, n, 1);
linear_extrude(1) polygon([for (i = [0 : n - 1]) (i % 2 ? radii[i] : 100) * [cos(360 * i / n), sin(360 * i / n)]]);
"""
OFFSET_TEXT = """linear_extrude(1) offset(r = 0.4, $fn = 16)
  for (i = [0 : {count} - 1]) translate([i % {columns} * 120, floor(i / {columns}) * 14]) text(str("Part number ", i));
"""


def write_growth_models(directory: Path, scale: int) -> None:
    """Writes the scripts to `directory`, with `scale` times as many primitives or points as at scale 1."""
    plate = PLATE.format(rows=round(math.sqrt(100 * scale)))
    ball = BALL.format(count=100 * scale)
    label_count = 6 * scale
    scripts = {
        "spikes": SPIKES.format(count=3000 * scale, inner_radii="10, 10"),
        "uneven-spikes": SPIKES.format(count=3000 * scale, inner_radii="10, 90"),
        "offset-text": OFFSET_TEXT.format(count=label_count, columns=math.isqrt(label_count // 6)),
        "projected-plate": plate + "projection() rotate([20, 10, 0]) plate();\n",
        "projected-ball": ball + "projection() ball();\n",
        "resized-plate": plate + "resize([50, 50, 50]) intersection() { plate(); rotate(20) plate(); }\n",
        "resized-ball": ball + "resize([50, 40, 30]) ball();\n",
    }
    directory.mkdir(exist_ok=True)
    for name, script in scripts.items():
        (directory / f"{name}.scad").write_text(script)
