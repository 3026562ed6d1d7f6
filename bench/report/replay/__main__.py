"""Prints a peer renderer's median frame time for each display list: PEER THREAD_COUNT DISPLAY_LIST...

Also writes the rendered image next to each display list, as NAME.PEER.png.
"""

import functools
import importlib
import json
import statistics
import sys
import timeit
from pathlib import Path

from report.replay.display_list import RenderFunction

MIN_FRAME_COUNT = 5
MIN_DURATION_SECONDS = 1


def measure_median_ms(*renderers: RenderFunction) -> list[float]:
    """Returns the median time of each of `renderers`. Their calls are interleaved, so that drift affects all alike."""
    times: list[list[float]] = []
    while len(times) <= MIN_FRAME_COUNT or sum(map(sum, times)) < MIN_DURATION_SECONDS:
        zoom = 1 - len(times) % 10 / 1000
        times.append([timeit.timeit(functools.partial(render, zoom), number=1) for render in renderers])
    return [1000 * statistics.median(column) for column in zip(*times[1:], strict=True)]


def main() -> None:
    name, thread_count, *files = sys.argv[1:]
    peer = importlib.import_module(f"report.replay.{name}_backend")
    for file in map(Path, files):
        replay = peer.prepare_replay(json.loads(file.read_text()), int(thread_count))
        if replay is None:
            print(json.dumps({"frame_ms": None, "overhead_ms": None}), flush=True)
            continue
        frame_ms, overhead_ms = measure_median_ms(replay.render, replay.render_empty or (lambda _: None))
        print(json.dumps({"frame_ms": frame_ms, "overhead_ms": overhead_ms}), flush=True)
        replay.render(1)
        replay.read_image().save(file.with_suffix(f".{name}.png"), compress_level=1)


if __name__ == "__main__":
    main()
