"""The interface of a technique: it decides which step an input enters."""


class Technique:
    """No compensation: input enters the first step after it arrives."""

    def step_for(self, stamp: int, head: int) -> int:
        """The step for input that the player gave while frame `stamp` was on screen."""
        return head + 1

    def last_closed(self, reported: int, head: int) -> int:
        """The last step that no input may enter any more, given the client's latest report."""
        return head
