"""One algorithm's results on one problem, their estimates, and what is checked before any test."""
