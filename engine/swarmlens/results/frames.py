"""Runs as a table with a row a run: a pandas frame or a CSV file."""

import json

import numpy as np
import pandas as pd

from swarmlens.optimisers.state import STATUS_NAMES
from swarmlens.recipes.labels import generator_label, precision_label
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.stored import StoredRecipe
from swarmlens.results.runs import UNKNOWN, Runs


def to_frame(runs: Runs) -> pd.DataFrame:
    """Every row carries the recipe, so that any part of the table can still be repeated."""
    table, recipe = runs.table, runs.recipe
    position, curve = array_columns(recipe)
    frame = pd.DataFrame(
        {
            "run": np.arange(1, len(runs) + 1),
            "best": table["best"],
            "error": runs.errors,
            "evaluations": table["evaluations"],
            "draws": table["draws"],
            "success": runs.successes.astype(int) if runs.tolerance is not None else np.nan,
            "first_hit": pd.Series(table["first_hit"], dtype="Int64").where(runs.successes & (table["first_hit"] > 0)),
            "status": np.array(STATUS_NAMES)[table["status"]],
            **dict(zip(position, table["position"].T, strict=True)),
            **dict(zip(curve, table["curve"].T, strict=True)),
            "planned": int(runs.planned),
            "generator": generator_label(recipe),
            "precision": precision_label(recipe),
            "cycle": pd.Series([runs.cycle] * len(runs), dtype="Int64"),
            "version": runs.version,
            "platform": runs.platform,
            "recipe": json.dumps(
                recipe.to_dict() | ({"checks": runs.checks} if runs.checks else {}), separators=(",", ":")
            ),
            "clamped": pd.Series(table["clamped"], dtype="Int64").where(table["clamped"] != UNKNOWN),
            "hits": _hits(runs),
        }
    )
    frame.attrs["recipe"] = StoredRecipe(recipe, runs.planned).to_dict()
    return frame


def _hits(runs: Runs) -> list[str]:
    """A JSON list a run, which ends with the last target that it hit. Without a target there are no errors to hit."""
    if runs.recipe.definition.target is None:
        return [""] * len(runs)
    return ["" if row[0] == UNKNOWN else str([hit for hit in row if hit]) for row in runs.table["hits"].tolist()]


def to_csv(runs: Runs) -> str:
    return to_frame(runs).to_csv(index=False, lineterminator="\n")


def array_columns(recipe: Recipe) -> tuple[list[str], list[str]]:
    position = [f"x{d}" for d in range(1, recipe.definition.dimension + 1)]
    return position, [f"best_at_{count}" for count in recipe.checkpoints]
