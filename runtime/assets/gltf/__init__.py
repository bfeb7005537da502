"""glTF 2.0: the reader, and the GLB writer."""
