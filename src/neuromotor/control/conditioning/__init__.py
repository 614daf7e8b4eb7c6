"""The two-phase model of conditioning: first which stimulus matters, and then when to respond."""
