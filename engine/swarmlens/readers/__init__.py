"""Users' result files: bytes become a grid, a grid a table, and a table series of runs."""
