"""Programs for developing ctwzip. They are not installed."""
