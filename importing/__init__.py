"""Reading tables of records, all or nothing. `run.import_files` is the way in.

files → sheets → tables (which column is what) → rows (typed) → rules → destinations (staged, then stored)
"""
