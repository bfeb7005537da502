"""Fills a Text's `{name}` placeholders from `scene.state`. A name is only ever a key: no attribute is read."""

import re
from collections.abc import Mapping
from numbers import Real
from typing import Any

PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}:\n]+)(?::(0\d|\.\df|,))?\}")


def filled(text: str, values: Mapping[Any, Any]) -> str:
    def replacement(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0][0]
        value = values.get(found[1], 0)
        if isinstance(value, bool) or not isinstance(value, Real):
            return str(value)
        # Six decimals hide the noise of adding tenths.
        number = round(float(value), 6) + 0.0
        return format(int(number) if number.is_integer() else number, found[2] or "")

    return PLACEHOLDER.sub(replacement, text)
