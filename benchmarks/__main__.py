"""python -m benchmarks [CASE...]"""

import argparse
import importlib
import pkgutil

from . import cases

NAMES = [module.name for module in pkgutil.iter_modules(cases.__path__) if not module.name.startswith("_")]

parser = argparse.ArgumentParser(prog="./run bench", description="Time Greenroom beside its peers, in one run.")
parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of: {', '.join(NAMES)}; all by default")
chosen = parser.parse_args().cases or NAMES
if unknown := set(chosen) - set(NAMES):
    parser.error(f"no such case: {', '.join(sorted(unknown))}")

print("| Work | Greenroom | Against | Ratio | Goal | |\n|---|---|---|---|---|---|")
for name in chosen:
    for row in importlib.import_module(f"{cases.__name__}.{name}").measure():
        ratio = row.theirs / row.ours
        goal = "|" if row.goal is None else f"{row.goal:.3g}x | {'met' if ratio >= row.goal else 'MISSED'}"
        sides = f"{row.ours:,.4g} {row.unit} | {row.peer}: {row.theirs:,.4g} {row.unit}"
        print(f"| {row.work} | {sides} | {ratio:,.3g}x | {goal} |", flush=True)
