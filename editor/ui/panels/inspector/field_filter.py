"""Decides which fields fit the text in the inspector's filter."""

from greenroom.editor.model.labels import field_label


class FieldFilter:
    def __init__(self, text: str) -> None:
        self._words = text.casefold().split()

    def __bool__(self) -> bool:
        return bool(self._words)

    def fits(self, title: str, field: str = "") -> bool:
        """Whether each word is in the group's title, or in the field's name or label."""
        if not self._words:
            return True
        names = f"{title} {field} {field_label(field) if field else ''}".casefold()
        return all(word in names for word in self._words)
