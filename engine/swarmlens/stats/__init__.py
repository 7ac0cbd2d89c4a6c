"""Statistics, as pure functions on arrays. They know nothing of runs' recipes, of verdicts or of charts.

Unless a function says otherwise:

- a *sample* is a one-dimensional array with one value for each run;
- lower values are better;
- values may be infinite, but are never NaN;
- intervals are at 95 %, and tests are two-sided;
- resampling is seeded, so the same values always give the same answer.

docs/statistics.md says which method answers which question, and how well each is calibrated.
"""
