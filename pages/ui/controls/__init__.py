"""The form that owns a page's values, and the controls that follow it."""
