"""Replays display lists through other renderers, so that they render the same paths as kerf."""
