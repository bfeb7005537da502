"""Bounds, rays, the BVH and camera projection. Nothing here needs GL."""
