"""The bulk path: groups any number of links in little memory, on all cores.

A large load, a rebuild and a check all take it. `link_batches` packs links with their keys, `edges`
finds who could match, `parts` sorts the links into parts from which no match leads further, and
`regrouping` settles each part and applies the deltas.
"""
