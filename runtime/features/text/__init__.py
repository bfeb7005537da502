"""Labels on the screen and in the world."""

from greenroom.scene.registry import Registry


def register(registry: Registry) -> None:
    registry.add_components(f"{__name__}.text:Text")
    registry.add_pass(f"{__name__}.render.text_pass:TextPass", serves="Text")
    registry.add_asset_kind("font", (".ttf", ".otf", ".ttc", ".otc"), "greenroom.assets.fonts:load_font")
    registry.add_service("frame statistics", f"{__name__}.render.statistics:Statistics")
    registry.add_service("notice", f"{__name__}.render.notice:Notice")
    registry.add_service("debug text", f"{__name__}.render.debug_text:DebugText")
    registry.add_service("shown values", f"{__name__}.text:shown_names")
