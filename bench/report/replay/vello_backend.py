"""The Vello back end. Its binding renders a prebuilt scene and always reads the image back.

An empty scene measures the readback. The binding has no even-odd rule, masks or paint transforms, so masks are
rendered as ordinary layers, and only the endpoints and radius of a gradient are transformed.
"""

import math
from typing import Any

import vello
from PIL import Image

from report.replay.display_list import Item, Replay, replay_path, simplify_layers


def make_brush(item: Item) -> Any:
    if "color" in item:
        return vello.Color(*item["color"])
    gradient = item["gradient"]
    stops = [vello.ColorStop(offset, vello.Color(*color)) for offset, color in gradient["stops"]]
    start, end = (vello.Affine(gradient["transform"]).transform_point(*gradient[key]) for key in ("start", "end"))
    if gradient["radii"]:
        return vello.RadialGradient(end, gradient["radii"][1] * math.hypot(*gradient["transform"][:2]), stops)
    return vello.LinearGradient(start, end, stops)


def add_items(scene: Any, paths: list[Any], items: list[Item]) -> None:
    for item in items:
        if "items" in item:
            if item["clip"]:
                scene.push_clip_layer(paths[item["clip"][0]["path"]], vello.Affine(item["clip"][0]["transform"]))
            else:
                scene.push_layer(alpha=item["opacity"])
            add_items(scene, paths, (item["mask"] or []) + item["items"])
            scene.pop_layer()
        elif stroke := item.get("stroke"):
            cap, join = getattr(vello.Cap, stroke["cap"]), getattr(vello.Join, stroke["join"])
            style = vello.Stroke(
                stroke["width"], cap, join, stroke["miter_limit"], stroke["dashes"], stroke["dash_offset"]
            )
            scene.stroke(paths[item["path"]], make_brush(item), style, vello.Affine(item["transform"]))
        else:
            scene.fill(paths[item["path"]], make_brush(item), vello.Affine(item["transform"]))


def prepare_replay(drawing: Item, _thread_count: int) -> Replay:
    size = drawing["width"], drawing["height"]
    paths = [vello.BezPath() for _ in drawing["paths"]]
    for path, source in zip(paths, drawing["paths"], strict=True):
        replay_path(source, path.move_to, path.line_to, path.quad_to, path.cubic_to, path.close_path)
    scene, empty_scene = vello.Scene(), vello.Scene()
    add_items(scene, paths, simplify_layers(drawing["items"]))
    # If a scene overflows Vello's buffers, the image is all zeros. Use the smallest size that works.
    for buffer_size in "128MB", "256MB", "512MB", "1GB", "2GB":
        vello.set_gpu_buffer(buffer_size)
        renderer = vello.Renderer()
        if renderer.render_to_rgba(scene, *size).strip(b"\0"):
            break
    return Replay(
        lambda _: renderer.render_to_rgba(scene, *size),
        lambda: Image.frombytes("RGBA", size, renderer.render_to_rgba(scene, *size)),
        lambda _: renderer.render_to_rgba(empty_scene, *size),
    )
