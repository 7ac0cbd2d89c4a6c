"""Finding the table among a sheet's cells: its header, its rows of data, and the notes around them."""
