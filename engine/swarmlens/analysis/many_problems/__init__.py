"""The comparison of several algorithms across several problems: by ranks, from a paper's table, and at any budget."""
