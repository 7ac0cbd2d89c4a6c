"""What every other folder needs: errors, users' files and code, the wording of numbers, and settings.

This is the lowest layer. It imports nothing else from swarmlens.
"""
