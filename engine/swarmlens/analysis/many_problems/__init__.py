"""Comparing algorithms across several problems."""
