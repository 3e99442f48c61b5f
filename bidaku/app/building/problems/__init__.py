"""All that is wrong with a working copy, in one list."""
