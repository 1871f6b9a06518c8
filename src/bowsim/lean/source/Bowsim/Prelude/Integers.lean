/-!
# Python's functions on integers
-/

namespace Bowsim

/-- Python's `range(start, stop)`. -/
def intRange (start stop : Int) : List Int :=
  (List.range (stop - start).toNat).map fun k : Nat => start + k

/-- Python's `k.bit_length()`. -/
def bitLength (k : Int) : Int := if k = 0 then 0 else (k.natAbs.log2 + 1 : Nat)

/-- Python's `math.isqrt(k)`, which refuses a negative `k`. -/
def intSqrt (k : Int) : Int := k.toNat.sqrt

end Bowsim
