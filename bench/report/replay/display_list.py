"""Display list functions that all back ends use. An item is a painted path, or a layer with nested `items`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from PIL import Image

Item = dict[str, Any]
RenderFunction = Callable[[float], object]

COORDINATE_COUNTS = {"M": 2, "L": 2, "Q": 4, "C": 6, "Z": 0}


@dataclass
class Replay:
    """A display list that is prepared for one peer renderer."""

    render: RenderFunction
    """Renders a frame at the given zoom."""
    read_image: Callable[[], Image.Image]
    render_empty: RenderFunction | None = None
    """Makes the same calls as `render` with no geometry, to measure the binding's overhead."""


def replay_path(path: tuple[str, list[float]], *builders: Callable[..., object]) -> None:
    """Calls one of `builders` for each verb of `path`. They are, in order: move, line, quadratic, cubic and close."""
    builder_by_verb = dict(zip(COORDINATE_COUNTS, builders, strict=True))
    verbs, coordinates = path
    offset = 0
    for verb in verbs:
        builder_by_verb[verb](*coordinates[offset : offset + COORDINATE_COUNTS[verb]])
        offset += COORDINATE_COUNTS[verb]


def to_rgba8(color: list[float]) -> list[int]:
    return [round(255 * channel) for channel in color]


def iterate_items(items: list[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        yield from iterate_items(item.get("items", []))


def simplify_layers(items: list[Item]) -> list[Item]:
    """Merges adjacent layers with the same clip, and folds a one-path layer's opacity into its paint, as kerf does."""
    result: list[Item] = []
    for item in items:
        if "items" not in item:
            result.append(item)
            continue
        children = simplify_layers(item["items"])
        layer = item | {"items": children, "mask": item["mask"] and simplify_layers(item["mask"])}
        if len(children) == 1 and "items" not in children[0]:
            stops = children[0].get("gradient", {}).get("stops", [[0, children[0].get("color")]])
            for _, color in stops:
                color[3] *= layer["opacity"]
            layer["opacity"] = 1
        if layer["opacity"] != 1 or layer["mask"]:
            result.append(layer)
        elif not layer["clip"]:
            result += children
        elif result and result[-1] | {"items": children} == layer:
            result[-1]["items"] += children
        else:
            result.append(layer)
    return result
