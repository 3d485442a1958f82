"""Defining a table, or more columns of one, from a file.

sheets and their cells (`contents`) → each column's type (`types`, `links`) and words (`labels`, from `vocabulary` and
`suggestions`) → the roles, the time and the key (`roles`, `keys`) → drafts, which the import publishes (`drafting`)
"""
