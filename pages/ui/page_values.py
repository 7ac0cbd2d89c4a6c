"""The values of a page's settings, and how they are written in a link and in words. Nothing here needs Streamlit.

A *field* is one setting of a page, together with its default. A page that compares two sides has a field for each
side, and their names begin with the side's prefix, as in `a.seed` and `b.seed`. A *link* is the part of a page's
address after the question mark. It spells names as the command line does, as in `a.word-size=3`.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.settings import Setting, flag_name
from swarmlens.base.wording import shorten_name

Fields = Mapping[str, tuple[Setting, Any]]  # the setting and the default of each field, by the field's name
Values = dict[str, Any]  # by the name of the field
Query = dict[str, list[str]]  # a link as the browser sends it, in which a name may occur more than once


def link_of(fields: Fields, values: Mapping[str, Any]) -> dict[str, str]:
    """Return the link that gives the fields these values.

    It names the values that differ from their defaults. It also names the first field in any case, because an empty
    link would leave the page as the visitor last had it.
    """
    first_field = next(iter(fields))
    link = {}
    for name, value in values.items():
        setting, default = fields[name]
        if value != default or name == first_field:
            link[flag_name(name)] = setting.format_value(value)
    return link


def query_of(link: Mapping[str, str]) -> Query:
    """Return a link in the shape in which a browser would send it."""
    return {name: [text] for name, text in link.items()}


class FieldError(InputError):
    """A refusal that is about one field, so that its message can stand beside that field's control."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class Refusal(NamedTuple):
    """Why the values in a page's controls cannot be used."""

    error: InputError
    field: str | None  # the field that is to blame, if that is known


class PageValues:
    """The values of one page's fields.

    `values` holds them as they were typed, so some may be invalid. Controls follow these, and a bad value therefore
    stays where the visitor can put it right. `accepted` holds the latest values that could be used, and `self[name]`
    is one of those. Results follow these, so a page can always be drawn. `refusal` says why the two differ.

    Args:
        fields: The page's fields.
        values: The values as typed. This dictionary is changed in place.
        expand: Takes the values that a link gives, and returns them with all that they imply, such as a preset's.
        check: Raises an `InputError` for values that are each valid, but cannot be used together.
        accepted: The values that were accepted last, which are the defaults at first. It is changed in place too.
    """

    def __init__(
        self,
        fields: Fields,
        values: Values,
        expand: Callable[[Values], Values] = dict,
        check: Callable[["PageValues"], object] | None = None,
        accepted: Values | None = None,
    ) -> None:
        self.fields = fields
        self.values = values
        self.defaults = defaults_of(fields)
        self._expand = expand
        self._check = check
        self._accepted = dict(self.defaults) if accepted is None else accepted
        self._judged: Values | None = None  # the typed values that `_refusal` is about
        self._refusal: Refusal | None = None

    def __getitem__(self, name: str) -> Any:
        return self.accepted[name]

    @property
    def accepted(self) -> Values:
        """The latest values that could be used together."""
        self._judge()
        return self._accepted

    @property
    def refusal(self) -> Refusal | None:
        """Why the typed values cannot be used, or None if they can."""
        self._judge()
        return self._refusal

    def _judge(self) -> None:
        """Accept the typed values as far as they can be used, unless that has been done since they last changed."""
        if self.values == self._judged:
            return
        candidate, refusal = self._valid_values()
        if self._check and candidate != self._accepted:
            try:
                self._check(PageValues(self.fields, candidate, accepted=dict(candidate)))
            except InputError as error:
                field = error.field if isinstance(error, FieldError) else None
                refusal = refusal or Refusal(error, field)
                candidate = self._accepted
        self._accepted.update(candidate)
        self._refusal = refusal
        self._judged = dict(self.values)

    def _valid_values(self) -> tuple[Values, Refusal | None]:
        """Return the typed values with each invalid one replaced by its accepted value, and the first refusal."""
        valid = dict(self._accepted)
        refusal = None
        for name, typed in self.values.items():
            if typed is valid[name]:
                continue
            if typed is None and self.defaults[name] is None:  # a field that starts unset may be unset again
                valid[name] = None
                continue
            try:
                valid[name] = self.setting(name).validate(typed)
            except InputError as error:
                refusal = refusal or Refusal(error, name)
        return valid, refusal

    def setting(self, name: str) -> Setting:
        """Return the declaration of a field: its label, its help and its valid values."""
        setting, _default = self.fields[name]
        return setting

    def set(self, **changes: Any) -> None:
        """Change some values, and keep the others."""
        self.values.update(changes)

    def reset(self, **changes: Any) -> None:
        """Change some values, and put all the others back to their defaults."""
        self.values.update(self.defaults | changes)

    def link(self) -> dict[str, str]:
        """Return the link that repeats the present values. It leaves out what a link could not carry: invalid ones."""
        valid, _refusal = self._valid_values()
        return link_of(self.fields, valid)

    def parse_query(self, query: Query) -> Values:
        """Return the values of all fields, as this link would set them. Raise an `InputError` if any part is bad."""
        given = {}
        for name_in_link, texts in query.items():
            name = name_in_link.replace("-", "_")
            if name not in self.fields:
                raise InputError(f"This page has no setting called {quote_value(name_in_link)}.")
            if len(set(texts)) > 1:
                raise InputError(f"It gives {quote_value(name_in_link)} more than once.")
            given[name] = self.setting(name).validate(texts[0])
        return self.defaults | self._expand(given)

    def as_text(self, name: str) -> str:
        """Return a field's value as a text box shows it. A value that is not set gives an empty text."""
        value = self.values[name]
        if value is None:
            return ""
        if isinstance(value, float):
            # The short form has six digits. It is used where it loses nothing, and for defaults such as 0.7213475.
            short_form = f"{value:g}"
            if value == self.defaults[name] or float(short_form) == value:
                return short_form
        return self.setting(name).format_value(value)

    def describe_changes(self, names: Iterable[str], usual_values: Mapping[str, Any] | None = None) -> list[str]:
        """Return a phrase such as "budget 5,000" for each of these fields that does not have its usual value.

        The usual values are the defaults, unless others are given.
        """
        usual_values = usual_values or self.defaults
        return [self.describe(name) for name in names if self.values[name] != usual_values[name]]

    def describe(self, name: str) -> str:
        """Return a field's label and value as a phrase for the middle of a sentence, such as "budget 5,000"."""
        setting = self.setting(name)
        value = self.values[name]

        label = setting.label
        if len(label) > 1:  # a single letter is a symbol, such as N, and keeps its case
            label = label[0].lower() + label[1:]

        if isinstance(value, int) and not name.endswith("seed"):  # a seed is no amount, so its digits are not grouped
            text: str | None = f"{value:,}"
        else:
            text = setting.choices.get(value) or self.as_text(name) or setting.unset
        return f"{label} {shorten_name(str(text))}"


def defaults_of(fields: Fields) -> Values:
    """Return the default of each field."""
    return {name: default for name, (_setting, default) in fields.items()}
