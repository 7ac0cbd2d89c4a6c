"""Statistics as pure functions on arrays. Lower values are better, and intervals are at 95 % unless stated."""
