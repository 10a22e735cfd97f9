"""`python -m ctwzip`."""

from ctwzip.cli import main

if __name__ == "__main__":
    main()
