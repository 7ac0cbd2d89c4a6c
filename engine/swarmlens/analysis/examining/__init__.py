"""Examining one optimiser, or the claim that one optimiser beats another.

A *condition* is one way of running an optimiser, such as "on Sphere, in a box that is moved away from the origin".

An optimiser's *card* (`card.py`) answers a list of questions about it. Each question is a *check* (`checks/`), which
names the conditions that it needs and judges their runs.

A *claim* (`claim.py`) is the statement "A beats B". It is tried as given, and then again under each *change*
(`changes.py`), which alters one setting for both optimisers.

Nothing here makes the runs. A *design* lists the recipes to run, and a card or a claim is built from their runs.
"""
