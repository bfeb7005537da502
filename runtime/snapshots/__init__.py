"""Snapshots, copies and pickles of a running scene."""
