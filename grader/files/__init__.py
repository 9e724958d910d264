"""Text, tables, zips and atomic writes."""
