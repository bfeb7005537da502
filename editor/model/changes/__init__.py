"""How a document differs from its saved file or from git's HEAD, and taking those differences back."""
