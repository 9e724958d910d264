"""The stages of a regression, their formulas, and the exact key."""
