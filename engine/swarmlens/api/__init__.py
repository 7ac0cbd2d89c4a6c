"""The public functions, each in a module of its name. The package `swarmlens` hands them out."""
