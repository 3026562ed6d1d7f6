"""The JSON file beside each image, which gives its camera and records what it was rendered from."""

import functools
import hashlib
import json
import os
import stat
import time
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

# A manifest of another version is ignored, so its image is rendered again.
VERSION = 1
# Matches no file, so that an image is rendered again.
UNKNOWN_DIGEST = "unknown"


@functools.lru_cache(maxsize=4096)
def _hash_file(path: Path, _cache_key: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def compute_digest(path: Path) -> str | None:
    """Returns the SHA-256 of the file `path`, or None if it is not a readable regular file."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return None
        # Timestamps are coarse, so a recent file may change again without changing them.
        is_recent = time.time() - status.st_ctime < 2
        hash_file = _hash_file.__wrapped__ if is_recent else _hash_file
        return hash_file(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    except OSError:
        return None


def compute_source_digests(paths: Iterable[Path], load_start_ns: int) -> dict[str, str | None]:
    """Maps each of `paths` to its digest, or to `UNKNOWN_DIGEST` if it was modified since `load_start_ns`."""
    digests: dict[str, str | None] = {}
    for path in paths:
        digest = compute_digest(path)
        is_modified = digest is not None and load_start_ns <= path.stat().st_mtime_ns <= time.time_ns()
        digests[os.path.abspath(path)] = UNKNOWN_DIGEST if is_modified else digest
    return digests


def is_current(manifest_path: Path, settings: Mapping[str, Any]) -> bool:
    """Returns whether the manifest has these `settings`, and all of its sources and outputs are unchanged."""
    try:
        manifest = json.loads(manifest_path.read_bytes())
        digests = manifest["sources"] | manifest["outputs"]
        return (
            manifest["version"] == VERSION
            and manifest["settings"] == settings
            # Sources have absolute paths, and outputs have file names.
            and all(compute_digest(manifest_path.parent / name) == digest for name, digest in digests.items())
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def write_manifest(
    manifest_path: Path,
    camera_fields: Mapping[str, Any],
    settings: Mapping[str, Any],
    source_digests: Mapping[str, str | None],
    outputs: Iterable[Path],
) -> None:
    """Writes the manifest atomically. `outputs` must already be written, in the same directory."""
    manifest = {
        "version": VERSION,
        **camera_fields,
        "settings": settings,
        "sources": source_digests,
        "outputs": {path.name: compute_digest(path) for path in outputs},
    }
    temporary_path = manifest_path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        temporary_path.write_text(json.dumps(manifest) + "\n")
        temporary_path.replace(manifest_path)
    finally:
        temporary_path.unlink(missing_ok=True)
