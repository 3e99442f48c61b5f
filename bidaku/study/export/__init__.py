"""The columns of a study's exported tables, and the cells that follow from its answers."""
