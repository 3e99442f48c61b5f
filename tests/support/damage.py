"""Files as a bad disk or a broken download leaves them."""

from hypothesis import strategies as st


def damaged(data, content):
    """With a few bytes changed, and perhaps cut short. `data` is hypothesis's."""
    changed, places = bytearray(content), st.integers(0, len(content) - 1)
    for place, byte in data.draw(st.lists(st.tuples(places, st.integers(0, 255)), max_size=4)):
        changed[place] = byte
    return bytes(changed[: data.draw(st.none() | places)])
