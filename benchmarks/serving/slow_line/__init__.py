"""What a participant waits for at 400 kbit/s and 400 ms a round trip."""
