"""Deflate streams (RFC 1951), as gzip, zip, zlib, PDF and PNG wrap them. See docs/layers/deflate.md."""
