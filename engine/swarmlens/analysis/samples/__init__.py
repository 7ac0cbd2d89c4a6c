"""One algorithm's results on one problem, and what must hold before they are tested."""
