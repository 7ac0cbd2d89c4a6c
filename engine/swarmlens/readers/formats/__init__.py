"""A small reader for each format that some program or competition defines."""
