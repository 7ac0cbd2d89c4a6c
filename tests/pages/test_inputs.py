"""A control tells a visitor's input from an echo, and never loses one."""

import pytest

from ui.controls import inputs
from ui.controls.inputs import Control

pytestmark = pytest.mark.quick


@pytest.fixture
def browser(monkeypatch):
    """What Streamlit holds as the content of each control, by its key."""
    contents = {}
    monkeypatch.setattr(inputs.st, "session_state", contents)
    return contents


def test_a_callback_for_unchanged_content_is_ignored(browser):
    received = []
    control = Control("lab:runs", 0, "100", on_input=received.append)
    control.take_input()  # Streamlit has forgotten the control
    browser[control.key] = "100"
    control.take_input()  # and a late message has brought it back
    assert received == []


def test_an_interrupted_input_is_taken_again_and_then_only_once(browser):
    received = []

    def store(content):
        received.append(content)
        if len(received) == 1:
            raise KeyboardInterrupt  # like Streamlit's own interruption, this is no Exception

    control = Control("lab:runs", 0, "100", on_input=store)
    browser[control.key] = "10"
    with pytest.raises(KeyboardInterrupt):
        control.take_input()
    control.take_input()
    control.take_input()
    assert received == ["10", "10"] and control.content == "10"
