"""The built-in tasks. `bidaku.tasks.catalogue` gives each its name."""
