"""Frame order, scripts, collision, bodies, animation and input. No GL.

Defining a system registers it, so this package imports all of its modules.
"""

import importlib
import pkgutil

for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
    importlib.import_module(_module.name)
