"""Keeps ImGui's stacks whole around code that may push, pop, begin or end too often."""

from imgui_bundle import imgui

_STACKS = {
    "window": "begin and end",
    "id": "push_id and pop_id, or tree_node and tree_pop",
    "group": "begin_group and end_group",
    "disabled": "begin_disabled and end_disabled",
    "color": "push_style_color and pop_style_color",
    "style_var": "push_style_var and pop_style_var",
    "font": "push_font and pop_font",
    "item_flags": "push_item_flag and pop_item_flag",
}


def _state() -> imgui.internal.ErrorRecoveryState:
    state = imgui.internal.ErrorRecoveryState()
    imgui.internal.error_recovery_store_state(state)
    return state


class Balance:
    """The stacks as they are when this is made. Make it inside a frame, and always call `restore`."""

    def __init__(self) -> None:
        self._before, self._window = _state(), imgui.internal.get_current_window_read()
        # ImGui would write a line to the terminal for each mistake, in every frame.
        io = imgui.get_io()
        self._logs, io.config_error_recovery_enable_debug_log = io.config_error_recovery_enable_debug_log, False

    def restore(self) -> str:
        """Put the stacks back. Returns the calls that did not pair up, or ""."""
        before, after, io = self._before, _state(), imgui.get_io()
        sizes = [(f"size_of_{name}_stack", calls) for name, calls in _STACKS.items()]
        unpaired = next((calls for size, calls in sizes if getattr(before, size) != getattr(after, size)), "")
        if after.size_of_window_stack < before.size_of_window_stack:
            # Beginning a window again appends to it.
            imgui.begin(self._window.name, None, self._window.flags)
        imgui.internal.error_recovery_try_to_recover_state(before)
        io.config_error_recovery_enable_debug_log = self._logs
        for _ in range(before.size_of_id_stack - _state().size_of_id_stack if unpaired else 0):
            imgui.push_id("Restored")
        return unpaired
