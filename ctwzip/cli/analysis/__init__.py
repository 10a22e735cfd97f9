"""The commands that analyse sequences. For a quick --help, they import the library only once they run."""
