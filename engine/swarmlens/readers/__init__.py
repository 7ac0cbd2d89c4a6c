"""Reading users' result files. `inputs.py` is the door, and calls the stages in this order:

1. `sources/` turns bytes and frames into rows of cells, and `opening.py` sends each file to the right source.
2. `table/` finds the header, the rows of data and the notes around them.
3. `infer/` works out what each part of the tables and of their paths stands for, or raises a question.
4. `extract.py` follows that layout, and gives a *series* for each algorithm on each problem.
5. `merge.py` joins the series of all files, and `assembling.py` makes a comparison of each problem.

A file of a known format, such as COCO's or our own, goes from `formats/` straight to series.
"""
