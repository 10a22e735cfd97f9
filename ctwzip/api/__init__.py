"""What users call: `open`, `compress`, `Compressor` and the rest, and the checking of their options."""
