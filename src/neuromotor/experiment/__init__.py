"""Experiment files, and how they are assembled and run."""
