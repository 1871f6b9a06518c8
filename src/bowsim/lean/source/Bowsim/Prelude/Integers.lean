/-!
# Python's functions on integers and fractions
-/

namespace Bowsim

/-- Python's `range(start, stop)`. -/
def intRange (start stop : Int) : List Int :=
  (List.range (stop - start).toNat).map fun k : Nat => start + k

/-- Python's `range(start, stop, step)`, which refuses a step of 0. -/
def intRangeBy (start stop step : Int) : List Int :=
  (List.range (-Int.fdiv (start - stop) step).toNat).map fun k : Nat => start + k * step

/-- Python's `k.bit_length()`. -/
def bitLength (k : Int) : Int := if k = 0 then 0 else (k.natAbs.log2 + 1 : Nat)

/-- Python's `math.isqrt(k)`, which refuses a negative `k`. -/
def intSqrt (k : Int) : Int := k.toNat.sqrt

/-- Python's `math.lcm(a, b)`. -/
def intLcm (a b : Int) : Int := a.lcm b

/-- Python's `math.factorial(n)`, which refuses a negative `n`. -/
def intFactorial (n : Int) : Int := (intRange 1 (n + 1)).prod

/-- Python's `math.comb(n, k)`, which refuses a negative `n` or `k`. -/
def intChoose (n k : Int) : Int :=
  if n < k then 0 else (intRange (n - k + 1) (n + 1)).prod / intFactorial k

/-- Python's `a & b`, in two's complement: the bits of `-(m + 1)` are those that `m` lacks. -/
def intAnd : Int → Int → Int
  | .ofNat a, .ofNat b => .ofNat (a &&& b)
  | .ofNat a, .negSucc b => .ofNat (a - (a &&& b))
  | .negSucc a, .ofNat b => .ofNat (b - (a &&& b))
  | .negSucc a, .negSucc b => .negSucc (a ||| b)

/-- Python's `a | b`. -/
def intOr (a b : Int) : Int := a + b - intAnd a b

/-- Python's `a ^ b`. -/
def intXor (a b : Int) : Int := a + b - 2 * intAnd a b

/-- Python's `int(x)`, which rounds towards 0. -/
def ratTruncate (x : Rat) : Int := x.num.tdiv x.den

/-- Python's `round(x)`: the nearest integer, and at a tie the even one. -/
def ratRound (x : Rat) : Int :=
  let up := (x + 1 / 2).floor
  if x.den = 2 then up - up % 2 else up

end Bowsim
