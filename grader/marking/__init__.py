"""Typed answers, tolerance, mistakes and diagnosis. Returns facts, never sentences."""
