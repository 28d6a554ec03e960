"""The game server: a match, its real-time loop, telemetry and recordings."""
