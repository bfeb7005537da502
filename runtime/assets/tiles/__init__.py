"""What tile maps are made of: tilesets, the shapes of cells, and Tiled's files."""
