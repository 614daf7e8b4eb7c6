"""Robot descriptions, profiles and kinematics."""
