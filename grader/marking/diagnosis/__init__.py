"""The search for the mistakes behind wrong answers.

`search.diagnose` walks a sheet in the order of working. A `Trail` keeps the values that the student
may have held at each step, each as a `Branch` with the faults behind it. At each wrong answer,
`findings.find` looks for the cheapest account: following on, a wrong formula, or a slip.

Some faults show at no one stage: they are in the data, or in a step that was not asked. Each of
those is a `Theory`, proposed by `theories` or `guesses`, and the walk is repeated under it.
`evidence` says whether an answer is evidence enough for it. The account of the whole sheet that
costs least is the one believed.
"""
