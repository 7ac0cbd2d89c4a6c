"""Where an optimiser's points go in two dimensions: the map that they move on, and the places that they favour."""
