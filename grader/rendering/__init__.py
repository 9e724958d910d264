"""All wording and layout: sheets, solutions, feedback, plots and the report."""
