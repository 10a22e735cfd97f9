"""The figures of the reports. Importing any module here needs matplotlib."""
