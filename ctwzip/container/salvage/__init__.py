"""Find the intact blocks of a damaged archive, and their places in the original."""
