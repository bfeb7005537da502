"""Counts the work of a call, which unlike its time is the same on a busy machine."""

import sys


def lines_run(function):
    """How many lines of Python the call runs."""
    former, lines = sys.gettrace(), []
    sys.settrace(trace := lambda *_: lines.append(0) or trace)
    try:
        function()
    finally:
        sys.settrace(former)
    return len(lines)
