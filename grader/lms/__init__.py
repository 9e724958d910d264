"""One module for each learning management system: its files to our records and back."""
