"""The bulk path: groups any number of links in little memory, on all cores.

A large load, a rebuild and a check all take it. Links come in `lots`, are sorted into `parts`
from which no match leads further, and each part is grouped by itself. `regrouping` writes the
result.
"""
