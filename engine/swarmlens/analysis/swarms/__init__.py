"""Where an optimiser's points go, and the landscape that they move on."""
