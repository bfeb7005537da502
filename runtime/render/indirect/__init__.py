"""Indirect light: a sparse grid of irradiance probes, solved on the CPU by tracing rays through the still scenery."""
