"""The mesh pass: geometry and materials on the GPU, and packed arrays of the instances that use them."""
