"""Marking: what each typed answer earns, and why. It returns facts, never sentences.

`problem.mark_problem` reads the answers, and `numeric` takes the numbers through three steps:

1. `acceptance` says which are correct: those near the key, and those that sound rounding reaches.
   `sound_range` bounds the latter. Where that range is wide, `sound_results` lists what lies in it.
   `rearranged` adds what other books' formulas give.
2. `diagnosis` finds the simplest account of the others.
3. `verdicts` turns that account into credit.

All of it works from the `Stage` records, so a new stage needs no code here.
"""
