"""Lets `python -m grader` stand in for the `grader` command."""

from grader.cli import main

if __name__ == "__main__":
    main()
