"""Modules, graphs, kernel fusion and the engine that steps them."""
