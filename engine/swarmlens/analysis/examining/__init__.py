"""Examining one optimiser, or the claim that one optimiser beats another.

A *condition* is one way of running an optimiser, such as "on Sphere, in a box that is moved away from the origin".

An optimiser's *card* (`card.py`) answers a list of questions about it. Each question is a *check* (`checks/`), which
names the conditions that it needs and judges their runs. A check looks for a *fault*, a *bias* or a *trait*. It may
also ask for a *probe* (`probes/`): a few further runs that are watched point by point.

A *claim* (`claim.py`) is the statement "A beats B". It is tried as given, and then again under each *change*
(`changes.py`), which alters one setting for both optimisers.

A *design* lists the recipes to run. The caller makes the runs and the probes, and builds a card or a claim.
"""
