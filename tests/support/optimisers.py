"""List an optimiser for the length of one test."""

from swarmlens.optimisers import OPTIMISERS
from swarmlens.recipes.fields import SETTINGS


def list_optimiser(monkeypatch, optimiser):
    """Do what an entry in `OPTIMISERS` does when swarmlens is imported, for an optimiser without new settings."""
    monkeypatch.setitem(OPTIMISERS, optimiser.name, optimiser)
    monkeypatch.setitem(SETTINGS["optimiser"].choices, optimiser.name, optimiser.label)
