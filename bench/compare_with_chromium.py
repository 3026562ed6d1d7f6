"""Compares kerf's and resvg's images of SVG files with those of headless Chromium.

DIRECTORY has a subdirectory of SVG files for each producer. Each file is rendered at about one megapixel, over white.

Both images are blurred with a 3x3 box. A pixel is then wrong if one of its channels is more than 48 levels outside the
range of the 3x3 pixels around it in the other image, which allows for antialiasing and a displacement of one pixel. A
file matches if no 32x32 tile has more than 16 wrong pixels, or a mean color that differs by more than 16 levels. The
outermost two pixels are not compared, because the programs round the page size differently.
"""

import argparse
import base64
import json
import math
import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

PIXEL_COUNT = 1_000_000
CHANNEL_TOLERANCE = 48
TILE_SIZE = 32
MARGIN = 2
MAX_WRONG_PIXELS_PER_TILE = 16
MAX_TILE_MEAN_DIFFERENCE = 16
TIMEOUT_SECONDS = 60

CHROMIUM_FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-lcd-text",
    "--font-render-hinting=none",
    "--force-color-profile=srgb",
    "--hide-scrollbars",
    # Chromium does not start its sandbox as root.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
# Chromium's defaults on Debian.
RESVG_FLAGS = [
    *("--font-size", "16", "--font-family", "Liberation Serif", "--serif-family", "Liberation Serif"),
    *("--sans-serif-family", "Liberation Sans", "--monospace-family", "DejaVu Sans Mono"),
]
# Shows the image at `url`, and returns its aspect ratio, which the element's natural size would round.
LOAD_IMAGE_SCRIPT = """
document.body.innerHTML = '<img style="position: absolute; left: 0; top: 0">';
const image = document.images[0];
await new Promise(done => { image.onload = image.onerror = done; image.src = url });
const root = new DOMParser().parseFromString(await (await fetch(url)).text(), 'image/svg+xml').documentElement;
const [width, height, viewBox] = [root.width.baseVal, root.height.baseVal, root.viewBox.baseVal];
if (![width.unitType, height.unitType].includes(SVGLength.SVG_LENGTHTYPE_PERCENTAGE)) return width.value / height.value;
return viewBox.width / viewBox.height || image.naturalWidth / image.naturalHeight;
"""

Pixels = NDArray[np.int16]


class Browser:
    """One Chromium tab, controlled through the DevTools protocol. An `img` element runs no script and loads no link."""

    def __init__(self, requests: IO[bytes], responses: IO[bytes]) -> None:
        self.requests = requests
        self.responses = responses
        self.buffer = b""
        self.request_id = 0
        self.session: dict[str, str] = {}
        target = self.call_method("Target.createTarget", url="about:blank")
        self.session = self.call_method("Target.attachToTarget", flatten=True, **target)

    def call_method(self, method: str, **parameters: object) -> Any:
        self.request_id += 1
        request = {"id": self.request_id, "method": method, "params": parameters, **self.session}
        self.requests.write(json.dumps(request).encode() + b"\0")
        self.requests.flush()
        while True:
            while b"\0" not in self.buffer:
                if not (chunk := os.read(self.responses.fileno(), 1 << 20)):
                    raise RuntimeError(f"Chromium exited during {method}")
                self.buffer += chunk
            message, self.buffer = self.buffer.split(b"\0", 1)
            response = json.loads(message)
            if response.get("id") == self.request_id:
                return response["result"]

    def evaluate_script(self, script: str) -> Any:
        expression = f"(async () => {{ {script} }})()"
        result = self.call_method("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        return result["result"].get("value")

    def render_png(self, file: Path) -> bytes:
        url = "data:image/svg+xml;base64," + base64.b64encode(file.read_bytes()).decode()
        aspect_ratio = self.evaluate_script(f"const url = '{url}';" + LOAD_IMAGE_SCRIPT)
        # A height that is almost a whole number gives all programs the same scale.
        nominal_width = round(math.sqrt(PIXEL_COUNT * aspect_ratio))
        width = min(range(nominal_width, nominal_width + 100), key=lambda width: -width / aspect_ratio % 1)
        height = round(width / aspect_ratio)
        self.evaluate_script(f"document.images[0].style.cssText += 'width: {width}px; height: {height}px'")
        self.call_method(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False
        )
        return base64.b64decode(self.call_method("Page.captureScreenshot", optimizeForSpeed=True)["data"])


@contextmanager
def open_browser() -> Iterator[Browser]:
    # The protocol uses descriptors 3 and 4, to which the shell moves the two pipes.
    command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *CHROMIUM_FLAGS]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        subprocess.Popen(
            [*command, f"--user-data-dir={profile}"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as run,
    ):
        assert run.stdin and run.stdout
        yield Browser(run.stdin, run.stdout)


def read_pixels(file: Path) -> Pixels:
    return np.asarray(Image.open(file).convert("RGB").filter(ImageFilter.BoxBlur(1))).astype(np.int16)


def find_wrong_pixels(image: Pixels, other: Pixels) -> NDArray[np.bool_]:
    wrong = np.zeros(image.shape[:2], dtype=np.bool_)
    difference = np.abs(image - other)
    y, x = np.nonzero((difference[..., 0] | difference[..., 1] | difference[..., 2]) >= CHANNEL_TOLERANCE)
    padded = np.pad(other, ((1, 1), (1, 1), (0, 0)), mode="edge")
    neighbors = np.stack([padded[y + row, x + column] for row in range(3) for column in range(3)])
    excess = np.maximum(image[y, x] - neighbors.max(axis=0), neighbors.min(axis=0) - image[y, x])
    wrong[y, x] = excess.max(axis=1) > CHANNEL_TOLERANCE
    return wrong


def sum_tiles(values: NDArray[Any]) -> NDArray[np.int32]:
    rows = np.add.reduceat(values, range(0, values.shape[0], TILE_SIZE), axis=0, dtype=np.int32)
    return np.add.reduceat(rows, range(0, values.shape[1], TILE_SIZE), axis=1)


def describe_mismatch(image: Pixels, reference: Pixels) -> str:
    """Returns an empty string if the images match. Their heights may differ by one row, from rounding."""
    if image.shape[1] != reference.shape[1] or abs(len(image) - len(reference)) > 1:
        return f"the size is {image.shape[1]}x{len(image)}, expected {reference.shape[1]}x{len(reference)}"
    interior = np.s_[MARGIN : len(reference) - MARGIN, MARGIN:-MARGIN]
    image, reference = image[interior], reference[interior]
    wrong_counts = sum_tiles(find_wrong_pixels(image, reference) | find_wrong_pixels(reference, image))
    mean_differences = np.abs(sum_tiles(image - reference)).max(axis=2) // TILE_SIZE**2
    for tiles, limit, quantity in (
        (wrong_counts, MAX_WRONG_PIXELS_PER_TILE, "wrong pixel count"),
        (mean_differences, MAX_TILE_MEAN_DIFFERENCE, "mean difference"),
    ):
        if tiles.max() > limit:
            row, column = np.unravel_index(tiles.argmax(), tiles.shape)
            return f"the tile at ({column * TILE_SIZE}, {row * TILE_SIZE}) has a {quantity} of {tiles.max()}"
    return ""


def check_file(name: str, program: Path, file: Path, reference_file: Path) -> str:
    """Renders `file` beside `reference_file`, and returns the description of the mismatch, if there is one."""
    reference = read_pixels(reference_file)
    output = reference_file.with_name(f"{file.stem}.{name}.png")
    command: list[str | Path] = [program, "--width", str(reference.shape[1]), "--background", "white", file]
    command += ["--device=cpu", "-o", output] if name == "kerf" else [*RESVG_FLAGS, output]
    try:
        subprocess.run(command, capture_output=True, timeout=TIMEOUT_SECONDS, check=True)
    except subprocess.SubprocessError:
        return "no image"
    return describe_mismatch(read_pixels(output), reference)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("directory", type=Path, metavar="DIRECTORY")
    parser.add_argument("output_directory", type=Path, help="receives all images; Chromium's are reused")
    parser.add_argument("names", nargs="*", help="compare only the files whose path contains one of these")
    parser.add_argument("--kerf", type=Path, help="the program to score")
    parser.add_argument("--resvg", type=Path, help="the program to score")
    arguments = parser.parse_intermixed_args()
    references = {
        file: arguments.output_directory / file.parent.name / f"{file.stem}.chromium.png"
        for file in sorted(arguments.directory.glob("*/*.svg"))
        if any(name in str(file) for name in arguments.names or [""])
    }
    if uncached := {file: reference for file, reference in references.items() if not reference.exists()}:
        with open_browser() as browser:
            for file, reference in uncached.items():
                reference.parent.mkdir(parents=True, exist_ok=True)
                reference.write_bytes(browser.render_png(file))
    file_counts = Counter(file.parent.name for file in references)
    for name, program in (("kerf", arguments.kerf), ("resvg", arguments.resvg)):
        if not program:
            continue
        match_counts: Counter[str] = Counter()
        for file, reference in references.items():
            if mismatch := check_file(name, program, file, reference):
                print(f"{file.parent.name}/{file.name}: {mismatch}", flush=True)
            match_counts[file.parent.name] += not mismatch
        scores = ", ".join(f"{producer} {match_counts[producer]}/{count}" for producer, count in file_counts.items())
        print(f"{name} matches {match_counts.total()} of {file_counts.total()}: {scores}")


if __name__ == "__main__":
    main()
