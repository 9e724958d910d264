"""Datasets for students, screened so that marking can tell mistakes apart."""
