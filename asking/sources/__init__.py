"""Questions about one source's figures, or about where two differ.

The words about sources are taken out, the rest is planned and checked as any question, and the plan is then turned
to those sources. So whatever can be asked of the records can be asked of a source.
"""
