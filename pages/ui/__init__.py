"""What the pages share: a visitor's state, controls that follow from settings, and ways to show results."""
