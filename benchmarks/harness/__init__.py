"""What the benchmarks share: running and timing commands, the compressors, inputs, tables and plots."""
