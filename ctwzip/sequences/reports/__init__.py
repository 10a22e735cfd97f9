"""What the analysis commands print: a report for each, as text and as JSON."""
