"""Frame order, scripts, collision, bodies, animation and input. No GL."""
