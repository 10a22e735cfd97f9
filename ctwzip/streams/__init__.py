"""Streams of blocks: options, the pool of block workers, and the objects that users hold."""
