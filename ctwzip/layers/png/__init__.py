"""PNG and animated PNG: the chunks around a deflate stream, and the filters of the rows within it."""
