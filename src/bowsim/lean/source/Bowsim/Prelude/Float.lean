import Bowsim.Prelude.FloatFunctions
import Bowsim.Prelude.FloatValues

/-!
# Floating-point numbers

`FloatFormat` is a format F(p,q), and `Fp F` is the type of its values. Every operation is
computable, in the kernel too.
-/
