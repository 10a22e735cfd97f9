"""The commands compress, decompress, test and list."""
