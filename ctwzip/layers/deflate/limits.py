"""How far the layer goes. Past these limits a stream is left as it is."""

MAX_NESTING = 3  # streams within one another, as in a tar.gz of a zip of PDF files
MAX_LEVELS = MAX_NESTING + 2  # of marks: a PNG's stream lies between its chunks and its rows
MAX_EXPANSION = 256  # plain bytes for each original byte; deflate itself reaches 1,032
