"""What CTW tells about a sequence: its entropy rate, its changes, its surprises and what it depends on."""
