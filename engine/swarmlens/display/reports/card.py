"""The parts of a report that show one optimiser's card. Each check is a *tile*, and each kind of check a section."""

from typing import NamedTuple

from swarmlens.analysis.atlas.atlas import shipped_atlas
from swarmlens.analysis.atlas.stages import place_in_atlas
from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.card_summary import MEANINGS, Standing, summarise
from swarmlens.analysis.examining.checks.check import Check, Kind, Status
from swarmlens.analysis.examining.checks.effect_check import EffectCheck
from swarmlens.base.wording import format_percent, pluralise
from swarmlens.display.charts.atlas import place_chart
from swarmlens.display.charts.card import sampling_bias_chart, strip_chart
from swarmlens.display.charts.elements import GREY, series_colour
from swarmlens.display.reports.document import Block, Heading, Paragraph, Tile, Tiles
from swarmlens.recipes.labels import describe_recipe

_FAULT_COLOUR = series_colour(3)  # red
_BIAS_COLOUR = series_colour(1)  # orange
_PASSED_COLOUR = series_colour(2)  # green
_TRAIT_COLOUR = series_colour(7)  # a slate blue, which neither warns nor praises
STANDING_COLOURS = {
    Standing.FAULTY: _FAULT_COLOUR,
    Standing.BIASED: _BIAS_COLOUR,
    Standing.UNKNOWN: GREY,
    Standing.SOUND: _PASSED_COLOUR,
}
_FLAG_COLOURS = {Kind.FAULT: _FAULT_COLOUR, Kind.BIAS: _BIAS_COLOUR, Kind.TRAIT: _TRAIT_COLOUR}
KIND_TITLES = {Kind.FAULT: "Faults", Kind.BIAS: "Biases", Kind.TRAIT: "Traits"}

_CRASH_ADVICE = (
    "Mend this first, and then examine it again. Look for an error that only some seeds or problems bring about, and "
    "for a loop that can go on without evaluating a point."
)
_FACTOR_METHOD = (
    "A factor compares typical runs (geometric means), and the brackets hold its 95 % interval. An error below 1e-8 "
    "counts as solved. Each p is from a rank test, after Holm's correction over the whole card."
)


class CardSection(NamedTuple):
    """The tiles of one kind of check."""

    title: str
    meaning: str  # of a flag of that kind
    tiles: list[Tile]


def card_sections(card: Card) -> list[CardSection]:
    """Return the card's tiles by their kind. What the headline tells of comes first."""
    kinds = list(Kind)
    if summarise(card).standing is Standing.BIASED:
        kinds.sort(key=lambda kind: kind is not Kind.BIAS)
    sections = []
    for kind in kinds:
        flagged = card.flagged(kind)
        others = [check for check in card.asked_checks if check.kind is kind and check not in flagged]
        tiles = [check_tile(card, check) for check in (*flagged, *others)]
        if kind is Kind.FAULT and card.failures.summary:
            tiles.insert(0, failure_tile(card))
        if kind is Kind.BIAS:
            tiles += _atlas_tiles(card)
        if kind is Kind.TRAIT and card.sampling_bias is not None and len(card.sampling_bias.positions):
            tiles.append(_sampling_bias_tile(card))
        if tiles:
            sections.append(CardSection(f"Checks for {KIND_TITLES[kind].lower()}", MEANINGS[kind], tiles))
    return sections


def card_blocks(card: Card) -> list[Block]:
    """Return all that follows a card's headline."""
    blocks: list[Block] = []
    for section in card_sections(card):
        blocks += [Heading(section.title), Paragraph(section.meaning), Tiles(section.tiles)]
    return [*blocks, Paragraph(card_method(card))]


def failure_tile(card: Card) -> Tile:
    """Show how the optimiser crashed or lost runs."""
    details = " ".join(f"Under “{condition}”: {reason}" for condition, reason in card.failures.reasons.items())
    answer = f"No. {card.failures.summary}"
    return Tile("Does every run end with a result?", Kind.FAULT.value, _FAULT_COLOUR, answer, _CRASH_ADVICE, details)


def check_tile(card: Card, check: Check) -> Tile:
    """Show a check's question and its answer, with advice if it flags, and with the figures and the method."""
    result = card.results[check.key]
    mark, colour = _mark_and_colour(card, check)
    advice = card.advice(check) if result.status is Status.FLAGGED or result.advice else ""
    details = [*result.details, check.method]
    if isinstance(check, EffectCheck):
        details.append(_FACTOR_METHOD)
    details.append(f"Source: {check.rule}.")

    data = card.chart(check)
    chart = strip_chart(check.question, data, colour) if data else None
    return Tile(check.question, mark, colour, result.sentence, advice, " ".join(details), chart)


def _mark_and_colour(card: Card, check: Check) -> tuple[str, str]:
    """Return the word and the colour for how a check came out. Only a fault or a bias can be passed."""
    result = card.results[check.key]
    if result.status is Status.FLAGGED:
        return check.kind.value, _FLAG_COLOURS[check.kind]
    if result.status is Status.NOT_CHECKED:
        return ("not checked" if result.applies else "does not apply"), GREY
    if result.note:
        return "passed, with a note", _TRAIT_COLOUR
    return ("nothing to note", GREY) if check.kind is Kind.TRAIT else ("passed", _PASSED_COLOUR)


def _atlas_tiles(card: Card) -> list[Tile]:
    """Return a tile that places the optimiser in the atlas, if its runs are finished and have the atlas's size."""
    place = place_in_atlas(card)
    if place is None or not card.is_planned:
        return []
    recipe = next(iter(card.design.recipes.values()))  # all conditions have the same size
    atlas = shipped_atlas()
    size = atlas.recipe["stages"][0]
    if (recipe.definition.dimension, recipe.budget) != (size["dimension"], size["budget"]):
        return []
    chart = place_chart(atlas, card.name, place)
    details = "Each small dot is an optimiser of a well-known library. The dashboard's Atlas page has their cards."
    return [Tile(chart.title, "picture", GREY, chart.sentence, details=details, chart=chart)]


def _sampling_bias_tile(card: Card) -> Tile:
    bias = card.sampling_bias
    assert bias is not None
    chart = sampling_bias_chart(bias)
    problem = "pure noise, because it gives up on a flat problem" if bias.used_noise else "a flat problem"
    details = (
        f"It runs in two dimensions on {problem}. {format_percent(bias.shares.boundary.value)} of its points lie on "
        f"the bounds, and {format_percent(bias.shares.outside.value)} outside. Source: Clerc's Figure 2.1."
    )
    return Tile(chart.title, "picture", GREY, chart.sentence, details=details, chart=chart)


def card_method(card: Card, with_recipe: bool = True) -> str:
    """Define the card's words, and say how large its runs were."""
    if not card.design.recipes:
        return "No run was made."
    recipe = next(iter(card.design.recipes.values()))  # all conditions have the same size
    tried = "was planned" if card.failures.skipped_runs else "was tried"
    text = (
        "A run is one search. An evaluation is one try of a point, and a run's error is how far its best value is "
        f"from the best possible. Each setting {tried} with {pluralise(recipe.runs, 'run')} of {recipe.budget:,} "
        f"evaluations, in {pluralise(recipe.definition.dimension, 'dimension')}."
    )
    iterations = [count for runs in card.runs.values() if runs.recipe.restarts == 1 for count in runs.iterations]
    if iterations:
        text += f" Its schedule was fitted to that budget, which came to {pluralise(max(iterations), 'iteration')}."
    if card.failures.skipped_runs:
        text += f" Because of its failures, {card.failures.skipped_runs:,} of the planned runs could not be made."
    if with_recipe and card.design.as_set is not None:
        recipe = card.design.recipes[card.design.as_set]
        text += (
            " Most checks choose their own test problem. Those of seeds and random numbers use these settings: "
            f"{describe_recipe(recipe, with_seed=False)}."
        )
    return text
