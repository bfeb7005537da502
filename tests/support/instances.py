from greenroom.editor.model.prefabs.overrides import added_objects, all_slots


def has_overrides(actor):
    """Whether `revert_all` would change anything."""
    return any(all_slots(actor).values()) or bool(added_objects(actor))
