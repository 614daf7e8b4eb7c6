"""Controllers. They know nothing of simulators, ROS or wall time."""
