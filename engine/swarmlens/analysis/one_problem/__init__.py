"""The comparison of several algorithms on one problem: its tests, its verdict, and what its charts draw."""
