"""Compiling with Numba, and vector arithmetic for compiled code.

compiling    compiles a function on first use, and caches it on disk
simd         computes with four doubles at once
lane_types   teaches Numba the types that `simd` needs
eigen        finds eigenvectors without allocating memory
addresses    turns plain integers into pointers and calls
"""
