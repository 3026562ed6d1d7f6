"""The ThorVG back end, which calls the C API of the wheel's library.

ThorVG retains the scene, so Python makes four calls per frame.
"""

import ctypes
from ctypes import c_float, c_uint8, c_void_p
from pathlib import Path
from typing import Any

import thorvg_python
from PIL import Image

from report.replay.display_list import Item, Replay, replay_path, simplify_layers, to_rgba8

LIBRARY = ctypes.CDLL(str(next(Path(thorvg_python.__file__).parent.glob("libthorvg*"))))


class ColorStop(ctypes.Structure):
    _fields_ = (("offset", c_float), ("color", c_uint8 * 4))


def call_function(name: str, *arguments: Any) -> None:
    if status := getattr(LIBRARY, f"tvg_{name}")(*arguments) & 255:
        raise RuntimeError(f"tvg_{name} failed with status {status}")


def create_object(name: str, *arguments: Any) -> c_void_p:
    function = getattr(LIBRARY, f"tvg_{name}")
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def make_float_array(*coordinates: float) -> Any:
    return (c_float * len(coordinates))(*coordinates)


def make_matrix(m: list[float]) -> Any:
    return make_float_array(m[0], m[2], m[4], m[1], m[3], m[5], 0, 0, 1)


def encode_path(path: tuple[str, list[float]]) -> tuple[Any, ...]:
    commands: list[int] = []
    coordinates: list[float] = []

    def add_command(command: int, *values: float) -> None:
        commands.append(command)
        coordinates.extend(values)

    def add_quadratic(x: float, y: float, *end: float) -> None:
        """ThorVG has no quadratic command, so this elevates the curve to a cubic."""
        add_command(
            3,
            *(
                (endpoint + 2 * control) / 3
                for endpoint, control in zip([*coordinates[-2:], *end], [x, y] * 2, strict=True)
            ),
            *end,
        )

    replay_path(
        path,
        lambda *p: add_command(1, *p),
        lambda *p: add_command(2, *p),
        add_quadratic,
        lambda *p: add_command(3, *p),
        lambda: add_command(0),
    )
    return (c_uint8 * len(commands))(*commands), len(commands), make_float_array(*coordinates), len(coordinates) // 2


def make_gradient(source: Item) -> c_void_p:
    if radii := source["radii"]:
        gradient = create_object("radial_gradient_new")
        call_function(
            "radial_gradient_set", gradient, *map(c_float, [*source["end"], radii[1], *source["start"], radii[0]])
        )
    else:
        gradient = create_object("linear_gradient_new")
        call_function("linear_gradient_set", gradient, *map(c_float, source["start"] + source["end"]))
    stops = [ColorStop(offset, tuple(to_rgba8(color))) for offset, color in source["stops"]]
    call_function("gradient_set_color_stops", gradient, (ColorStop * len(stops))(*stops), len(stops))
    call_function("gradient_set_spread", gradient, source["spread"])
    call_function("gradient_set_transform", gradient, make_matrix(source["transform"]))
    return gradient


def make_shape(item: Item, paths: list[tuple[Any, ...]]) -> c_void_p:
    shape = create_object("shape_new")
    call_function("shape_append_path", shape, *paths[item["path"]])
    call_function("shape_set_fill_rule", shape, item["even_odd"])
    call_function("paint_set_transform", shape, make_matrix(item["transform"]))
    if stroke := item.get("stroke"):
        call_function("shape_set_stroke_width", shape, c_float(stroke["width"]))
        call_function("shape_set_stroke_miterlimit", shape, c_float(stroke["miter_limit"]))
        call_function("shape_set_stroke_join", shape, int(thorvg_python.StrokeJoin[stroke["join"].upper()]))
        call_function("shape_set_stroke_cap", shape, int(thorvg_python.StrokeCap[stroke["cap"].upper()]))
        if dashes := stroke["dashes"]:
            call_function(
                "shape_set_stroke_dash", shape, make_float_array(*dashes), len(dashes), c_float(stroke["dash_offset"])
            )
    if "color" in item:
        call_function("shape_set_stroke_color" if stroke else "shape_set_fill_color", shape, *to_rgba8(item["color"]))
    else:
        call_function(
            "shape_set_stroke_gradient" if stroke else "shape_set_gradient", shape, make_gradient(item["gradient"])
        )
    return shape


def make_scene(items: list[Item], paths: list[tuple[Any, ...]]) -> c_void_p:
    scene = create_object("scene_new")
    for item in items:
        child = make_scene(item["items"], paths) if "items" in item else make_shape(item, paths)
        call_function("paint_set_opacity", child, round(255 * item.get("opacity", 1)))
        if item.get("clip"):
            call_function("paint_set_clip", child, make_shape(item["clip"][0], paths))
        if item.get("mask"):
            call_function(
                "paint_set_mask_method", child, make_scene(item["mask"], paths), int(thorvg_python.MaskMethod.LUMA)
            )
        call_function("scene_add", scene, child)
    return scene


def prepare_replay(drawing: Item, thread_count: int) -> Replay:
    width, height = drawing["width"], drawing["height"]
    # ThorVG's worker threads prepare shapes while the calling thread rasterizes them.
    call_function("engine_init", thread_count - 1)
    canvas = create_object("swcanvas_create", int(thorvg_python.EngineOption.NONE))
    pixels = (ctypes.c_uint32 * (width * height))()
    call_function("swcanvas_set_target", canvas, pixels, width, width, height, int(thorvg_python.Colorspace.ABGR8888))
    scene = make_scene(simplify_layers(drawing["items"]), [encode_path(path) for path in drawing["paths"]])
    call_function("canvas_add", canvas, scene)

    def render_frame(zoom: float) -> None:
        call_function("paint_scale", scene, c_float(zoom))
        call_function("canvas_update", canvas)
        call_function("canvas_draw", canvas, True)
        call_function("canvas_sync", canvas)

    return Replay(render_frame, lambda: Image.frombytes("RGBa", (width, height), bytes(pixels)).convert("RGBA"))
