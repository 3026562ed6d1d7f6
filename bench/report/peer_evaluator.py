"""Times `openscad-cpp-evaluator` in a separate process: peer_evaluator MODEL MILLISECONDS.txt [MESH.stl]

Without a mesh file, the script is evaluated and no geometry is built. With one, Manifold meshes a .csg model.
"""

import re
import sys
import time
from pathlib import Path

import openscad_cpp_evaluator as peer  # type: ignore[import-not-found]


def main(model: Path, timing_file: Path, mesh: Path | None = None) -> None:
    script = model
    if mesh:
        # The evaluator does not implement `group`, which is equivalent to `union`.
        script = model.with_suffix(".peer.scad")
        script.write_bytes(re.sub(rb"\bgroup\(\)", b"union()", model.read_bytes()))
    messages: list[str] = []
    evaluator = peer.Evaluator(echo_fn=messages.append)
    start = time.perf_counter()
    evaluator.evaluate(str(script), generate=mesh is not None)
    timing_file.write_text(str(1000 * (time.perf_counter() - start)))
    # After a syntax error in a library, the evaluator continues without it, so its time is not comparable.
    if any(message.startswith(("use error", "ERROR")) for message in messages):
        sys.exit(1)
    if mesh:
        peer.export_model(str(mesh), evaluator.geometry)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
