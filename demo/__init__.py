"""A made-up company, from a seeded generator and the files in `fixtures/demo`.

Each draw is seeded by what it is for and by its date, so a day's figures are the same whenever the demo is loaded.
Only states, such as an order's status, depend on the last day.
"""
