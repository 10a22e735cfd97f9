"""Bytes spelt as lines of text: base64 and ASCII85. docs/layers/base64.md is the specification."""
