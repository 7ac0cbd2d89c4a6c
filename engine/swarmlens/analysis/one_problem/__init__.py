"""Comparing algorithms on one problem: the tests, the verdict and the audit."""
