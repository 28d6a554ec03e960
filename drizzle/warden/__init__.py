"""The warden: a small process that runs one researcher's server, and ends all that it started.

It is a process of its own so that it outlives a crash of its parent, and so that a server's flood
of output costs the study nothing. A match waits for it to start, so it imports little.
"""
