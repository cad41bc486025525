"""Plumbing that knows nothing of roads. Each module stands by itself.

jit/              compiling hot loops with numba; read its `__init__.py` before any kernel
arrays.py         rows of varying length in flat arrays, as most records here have them
sphere.py         distances and directions on the Earth
arguments.py      checking the types of users' arguments
columns.py        lining text up in a terminal
maze_cells.py     numbering the cells of a maze, for its text and its map
time_text.py      times of day and dates, as people type them
progress.py       notices and progress bars
threads.py        running kernels side by side; `cancellation.py` stops them between slices
memory.py         whether a build will fit, and handing back what it has freed
digests.py        the digests of files and of code that key the caches
"""
