"""Which ROS message carries which port, without needing ROS."""
