"""The internal body model, a Mean of Multiple Computations network."""
