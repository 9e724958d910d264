"""Jinja templates and the wording catalogue; an instructor can override any of them."""
