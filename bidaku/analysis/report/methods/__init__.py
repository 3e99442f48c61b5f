"""A study's design, materials, procedure and analyses, in the words of a methods section."""
