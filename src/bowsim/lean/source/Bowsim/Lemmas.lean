import Bowsim.Lemmas.Tactic

/-!
# Lemmas on Python's built-ins

What `simp` and `grind` need to know of lists, numbers, order, sums, sets, dicts and strings, and the
tactics `py_close` and `py_induct`, which use it. No generated definition imports this, so a proof
meets these lemmas only if it asks for them.
-/
