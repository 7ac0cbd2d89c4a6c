"""The versioned JSON around a recipe's settings."""

import json
from typing import Any

from swarmlens.base.errors import InputError, quote_value

FORMAT, VERSION = "swarmlens-recipe", 2


def parse_json(text: str) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"The recipe is not valid JSON (line {error.lineno}, column {error.colno}).") from None
    except (ValueError, RecursionError):
        raise InputError("The recipe is not valid JSON.") from None


def envelope(settings: dict[str, Any]) -> dict[str, Any]:
    return {"format": FORMAT, "version": VERSION, "settings": settings}


def open_envelope(stored: object) -> dict[str, Any]:
    """The settings in stored JSON, as today's format spells them."""
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise InputError(f'This is not a swarmlens recipe: its "format" is not "{FORMAT}".')
    version, settings = stored.get("version"), stored.get("settings")
    if type(version) is not int or version < 1:
        raise InputError(f"The recipe's version must be a whole number from 1, not {quote_value(version)}.")
    if version > VERSION:
        raise InputError(f"The recipe has version {quote_value(version)}, and needs a newer swarmlens.")
    if not isinstance(settings, dict):
        raise InputError("The recipe has no settings.")
    return from_format_1(settings) if version == 1 else settings


def from_format_1(settings: dict[str, Any]) -> dict[str, Any]:
    """There, a Python optimiser ran on NumPy's own generator, whatever the settings said."""
    return (
        settings | {"rng": "pcg64", "word_size": None, "streams": "independent"}
        if settings.get("optimiser") == "python"
        else settings
    )
