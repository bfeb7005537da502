"""The program of a built game. Greenroom lies beside it as plain files, so one frozen program serves many builds."""

import importlib
import multiprocessing
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    home = Path(vars(sys)["_MEIPASS"])
    if sys.platform == "darwin":
        # An application's signature allows only code in Frameworks.
        sys.path.append(str(home := home.parent / "Resources"))
    sys.dont_write_bytecode = True
    multiprocessing.freeze_support()
    if sys.argv[1:2] == ["-P"]:
        # What starts `sys.executable -P file.py` expects Python.
        del sys.argv[:2]
        runpy.run_path(sys.argv[0], run_name="__main__")
    else:
        sys.exit(importlib.import_module("greenroom.player.shipped.main").main(home))
