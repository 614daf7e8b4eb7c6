"""Walknet: six leg controllers coupled by local rules."""
