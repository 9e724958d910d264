"""What an assignment folder remembers."""
