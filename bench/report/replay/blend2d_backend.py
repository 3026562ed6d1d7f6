"""The Blend2D back end. Its binding supports only solid-color polygons, on one thread.

The binding has no curves, strokes, scaling, clips or gradients, so Skia strokes, flattens and transforms the paths
before timing starts. The measured time therefore covers only part of the work of a frame.
"""

import math
from typing import Any

import blend2d
import skia
from PIL import Image

from report.replay.display_list import Item, Replay, iterate_items, simplify_layers, to_rgba8
from report.replay.skia_backend import make_matrix, make_paint, make_paths

FLATTENING_TOLERANCE_PIXELS = 0.2


def flatten_path(outline: Any) -> Any:
    """Flattens the Skia path `outline` to a Blend2D path. Wang's formula gives each curve's segment count."""
    polygon = blend2d.Path()
    segments = skia.Path.RawIter(outline)
    while (segment := segments.next())[0] != skia.Path.kDone_Verb:
        verb, points = segment[0], [complex(point.x(), point.y()) for point in segment[1]]
        if verb == skia.Path.kClose_Verb:
            continue
        if verb == skia.Path.kMove_Verb:
            polygon.move_to(points[0].real, points[0].imag)
            continue
        weights = [1, segments.conicWeight(), 1] if verb == skia.Path.kConic_Verb else [1] * len(points)
        degree = len(points) - 1
        max_second_difference = max(
            (abs(a - 2 * b + c) for a, b, c in zip(points, points[1:], points[2:], strict=False)), default=0
        )
        segment_count = 1 + int(
            math.sqrt(max_second_difference * degree * (degree - 1) / (8 * FLATTENING_TOLERANCE_PIXELS))
        )
        for t in (i / segment_count for i in range(1, segment_count + 1)):
            basis_values = [
                math.comb(degree, k) * t**k * (1 - t) ** (degree - k) * weights[k] for k in range(degree + 1)
            ]
            point = sum(basis_value * point for basis_value, point in zip(basis_values, points, strict=True)) / sum(
                basis_values
            )
            polygon.line_to(point.real, point.imag)
    return polygon


def prepare_replay(drawing: Item, thread_count: int) -> Replay | None:
    items = list(iterate_items(simplify_layers(drawing["items"])))
    if thread_count > 1 or any("gradient" in item or item.get("mask") for item in items):
        return None
    paths = make_paths(drawing)
    polygons: dict[str, Any] = {}
    fills: list[tuple[Any, ...]] = []
    for item in filter(lambda item: "path" in item, items):
        linear = item["transform"][:4]
        key = str((item["path"], linear, item.get("stroke")))
        if key not in polygons:
            outline = skia.Path()
            make_paint(item).getFillPath(paths[item["path"]], outline, None, math.hypot(*linear[:2]))
            outline.transform(make_matrix([*linear, 0, 0]))
            polygons[key] = flatten_path(outline)
        fills.append((polygons[key], to_rgba8(item["color"]), *item["transform"][4:]))
    image = blend2d.Image(drawing["width"], drawing["height"])
    empty_path = blend2d.Path()

    def render_frame(has_geometry: bool) -> None:
        context = blend2d.Context(image)
        if has_geometry:
            context.set_comp_op(blend2d.CompOp.SRC_COPY)
            context.set_fill_style_rgba(0, 0, 0, 0)
            context.fill_all()
            context.set_comp_op(blend2d.CompOp.SRC_OVER)
        for polygon, color, x, y in fills:
            context.translate(x, y)
            context.set_fill_style_rgba(*color)
            context.fill_path(polygon if has_geometry else empty_path)
            context.translate(-x, -y)
        context.end()

    def read_image() -> Image.Image:
        return Image.frombytes("RGBA", (image.width, image.height), bytes(image.memoryview()), "raw", "BGRa")

    return Replay(lambda _: render_frame(True), read_image, lambda _: render_frame(False))
