"""What the landscape pass keeps for each Landscape."""
