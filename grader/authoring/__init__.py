"""Exercise files, assignment files and the instructor's settings."""
