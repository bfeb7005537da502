"""What runs in a built game, in place of the `greenroom` command."""
