"""Child processes that never outlive their parent, and the messages between the two.

The parent holds a `Child`, and the child holds a `Parent`. They talk over the child's standard
input and output. When the parent dies, however it dies, that pipe closes and the child exits.
"""

from drizzle.processes.channel import NoAnswerError, StoppedError
from drizzle.processes.child import Child
from drizzle.processes.messages import Done, Failure, Message, Request
from drizzle.processes.parent import Parent
