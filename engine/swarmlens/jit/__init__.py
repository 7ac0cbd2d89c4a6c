"""Compiling with Numba, and vector arithmetic for compiled code."""
