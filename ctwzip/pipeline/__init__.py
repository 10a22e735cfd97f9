"""The way of the bytes: from the input through blocks, layers and methods to an archive, and back."""
