"""The jitted search for base64."""
