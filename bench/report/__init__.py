"""The tables that bench/run prints."""
