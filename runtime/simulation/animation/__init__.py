"""Clips through time. `playheads` and `player` suit any kind of clip; the rest is for models, sprites or actions."""
