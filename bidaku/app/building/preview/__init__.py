"""An example participant of a working copy, drawn and played without a launch."""
