import Bowsim.Py.Monad

/-!
# Ordinary Python

The counterparts of Python's statements, containers and built-in functions.
-/
