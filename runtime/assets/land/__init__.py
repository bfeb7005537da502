"""The data of a Landscape: its heights and paint, the brushes that change them, and height map files."""
