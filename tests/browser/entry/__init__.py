"""A package, so that the server of these tests stops with them."""
