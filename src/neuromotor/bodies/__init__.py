"""What a graph senses and moves, and the worlds it moves in."""
