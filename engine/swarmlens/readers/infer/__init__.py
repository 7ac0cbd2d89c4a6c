"""Working out what each part of the tables, and of their paths, stands for. `inference.py` has the steps in order.

This is the only stage that guesses a role, and it changes no table. A role needs evidence: the user's word, a known
format, a known name, the numbers themselves, or that no other role is left. Without evidence, the user is asked.
"""
