"""Works out a hexapod's profile from its URDF: topology and geometry, never names."""
