"""Added latency: the gateway, and the back ends that delay its traffic."""
