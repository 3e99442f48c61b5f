"""What a study file can say. `design` has the top level, and the others a group each."""
