"""The process that runs games: latency, server, client, result and clean-up."""
