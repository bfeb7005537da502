"""The simulation step, systems, scripts, timers and input. No GL."""
