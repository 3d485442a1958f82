"""Production by month and readings by hour, summed ahead of the questions.

Triggers note which days a write touches, in the writer's own transaction, so no writer can forget. `reading` takes
those days from the raw rows until `upkeep.refresh` has summed them again.
"""
