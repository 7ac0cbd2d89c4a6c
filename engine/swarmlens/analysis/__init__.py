"""From runs to what may be said about them: one comparison feeds the pages, the command line and the report."""
