"""What the particle pass sends to the GPU."""
