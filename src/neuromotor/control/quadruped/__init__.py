"""A rhythmic controller for a quadruped with planar legs, after the TUM robot mouse."""
