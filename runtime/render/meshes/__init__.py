"""What the mesh pass keeps: geometry and materials on the GPU, and packed arrays of the objects that use them."""
