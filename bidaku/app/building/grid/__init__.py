"""The grid in which a study's words and items are typed, heard and recorded."""
