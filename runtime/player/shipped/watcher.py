"""A program that waits beside a built game, and reports for it if it dies without a word."""

import sys

if __name__ == "__main__" and not sys.stdin.buffer.read():
    from greenroom.player.shipped.crashes import report_death

    report_death(*sys.argv[1:])
