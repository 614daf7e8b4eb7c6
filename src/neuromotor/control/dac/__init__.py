"""Distributed Adaptive Control (Verschure et al. 2003): three layers, each above the last."""
