"""Speed, as ratios to a baseline that is measured side by side in the same run: `python -m benchmarks --help`.

A benchmark is a module `bench_NAME.py` here, with its full `SIZE` and a generator `measure(size)` of `Row`s.
It runs once for each size, in a process of its own, on a new, migrated site.

A module `site_NAME.py` measures on the usual and the large site, which are built once and kept, on either database.
Its `measure(sites)` runs inside the large site, and `sites.open(name)` gives either one to serve or to command.
"""
