"""The models of a sorted block. docs/methods/sorting.md specifies them."""
