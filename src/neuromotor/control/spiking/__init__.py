"""The neuromorphic bridge: a spiking network as a module."""
