"""The orders in which participants meet the conditions."""


def williams(count: int) -> list[list[int]]:
    """Sequences with each condition equally often in each position and after each other one.

    An even count needs as many sequences as conditions; an odd count needs their mirrors too.
    """
    first = [(step + 1) // 2 if step % 2 else -(step // 2) for step in range(count)]
    square = [[(condition + shift) % count for condition in first] for shift in range(count)]
    return square + [row[::-1] for row in square] if count % 2 and count > 1 else square
