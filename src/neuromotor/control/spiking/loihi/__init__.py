"""The fixed-point arithmetic of Intel's Loihi 1, emulated."""
