"""The settings of the pages that other pages also read or set."""
