"""From a variant's materials to one participant's trials."""
