"""Turning files, archives and frames into rows of cells. Nothing here knows what the cells mean."""
