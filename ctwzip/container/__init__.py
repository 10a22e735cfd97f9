"""The archive format of docs/format.md: records to bytes and back. It knows no model."""
