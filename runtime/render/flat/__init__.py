"""What lies in the XY plane: the records of sprites, and the light on sprites and tiles."""
