"""Recipes: the settings that decide a result, and how they are checked, named, stored and asked for."""
