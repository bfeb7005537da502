"""Curves through points, with profiles swept and prefabs repeated along them."""

from greenroom.scene.registry import Registry


def register(registry: Registry) -> None:
    registry.add_components(
        f"{__name__}.spline:Spline", f"{__name__}.repeat:SplineRepeat", f"{__name__}.sweep:SplineSweep"
    )
    registry.add_public_names(f"{__name__}.points:SplinePoint")
    for kind in ("Sweep", "Repeat"):
        registry.add_pass(f"{__name__}.render:{kind}Pass", serves=f"Spline{kind}")
        registry.add_exporter(f"Spline{kind}", f"{__name__}.export:{kind}Exporter")
