"""The Skia back end, single-threaded on the CPU. It replays an SkPicture, so Python makes one draw call per frame."""

from typing import Any

import skia
from PIL import Image

from report.replay.display_list import Item, Replay, replay_path, simplify_layers, to_rgba8


def make_matrix(m: list[float]) -> Any:
    return skia.Matrix.MakeAll(m[0], m[2], m[4], m[1], m[3], m[5], 0, 0, 1)


def make_paths(drawing: Item) -> list[Any]:
    paths = [skia.Path() for _ in drawing["paths"]]
    for path, source in zip(paths, drawing["paths"], strict=True):
        replay_path(source, path.moveTo, path.lineTo, path.quadTo, path.cubicTo, path.close)
    return paths


def make_shader(gradient: Item) -> Any:
    tile_mode = [skia.TileMode.kClamp, skia.TileMode.kMirror, skia.TileMode.kRepeat][gradient["spread"]]
    offsets, colors = zip(*gradient["stops"], strict=True)
    common_arguments = (
        [skia.Color(*to_rgba8(color)) for color in colors],
        list(offsets),
        tile_mode,
        0,
        make_matrix(gradient["transform"]),
    )
    start, end = skia.Point(*gradient["start"]), skia.Point(*gradient["end"])
    if radii := gradient["radii"]:
        return skia.GradientShader.MakeTwoPointConical(start, radii[0], end, radii[1], *common_arguments)
    return skia.GradientShader.MakeLinear([start, end], *common_arguments)


def make_paint(item: Item) -> Any:
    paint = skia.Paint(AntiAlias=True)
    if "color" in item:
        paint.setColor(skia.Color(*to_rgba8(item["color"])))
    else:
        paint.setShader(make_shader(item["gradient"]))
    if stroke := item.get("stroke"):
        paint.setStyle(skia.Paint.kStroke_Style)
        paint.setStrokeWidth(stroke["width"])
        paint.setStrokeMiter(stroke["miter_limit"])
        paint.setStrokeJoin(getattr(skia.Paint, f"k{stroke['join']}_Join"))
        paint.setStrokeCap(getattr(skia.Paint, f"k{stroke['cap']}_Cap"))
        if stroke["dashes"]:
            paint.setPathEffect(skia.DashPathEffect.Make(stroke["dashes"], stroke["dash_offset"]))
    return paint


def record_items(canvas: Any, paths: list[Any], items: list[Item]) -> None:
    def get_path(item: Item) -> Any:
        path = paths[item["path"]]
        path.setFillType(skia.PathFillType.kEvenOdd if item["even_odd"] else skia.PathFillType.kWinding)
        return path

    for item in items:
        if "items" not in item:
            canvas.setMatrix(make_matrix(item["transform"]))
            canvas.drawPath(get_path(item), make_paint(item))
            continue
        save_count = canvas.save()
        for clip in (item["clip"] or [])[:1]:
            canvas.setMatrix(make_matrix(clip["transform"]))
            canvas.clipPath(get_path(clip), True)
        if item["opacity"] < 1 or item["mask"]:
            canvas.saveLayer(None, skia.Paint(Alphaf=item["opacity"]))
        record_items(canvas, paths, item["items"])
        if item["mask"]:
            luminance = skia.LumaColorFilter.Make()
            canvas.saveLayer(None, skia.Paint(BlendMode=skia.BlendMode.kDstIn, ColorFilter=luminance))
            record_items(canvas, paths, item["mask"])
        canvas.restoreToCount(save_count)


def prepare_replay(drawing: Item, thread_count: int) -> Replay | None:
    if thread_count > 1:
        return None
    recorder = skia.PictureRecorder()
    recording = recorder.beginRecording(skia.Rect(drawing["width"], drawing["height"]))
    record_items(recording, make_paths(drawing), simplify_layers(drawing["items"]))
    picture = recorder.finishRecordingAsPicture()
    surface = skia.Surface(drawing["width"], drawing["height"])

    def render_frame(zoom: float) -> None:
        canvas = surface.getCanvas()
        canvas.clear(0)
        canvas.drawPicture(picture, skia.Matrix.Scale(zoom, zoom))

    return Replay(render_frame, lambda: Image.fromarray(surface.toarray(colorType=skia.kRGBA_8888_ColorType)))
