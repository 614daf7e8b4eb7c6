"""Published results, as runnable checks."""
