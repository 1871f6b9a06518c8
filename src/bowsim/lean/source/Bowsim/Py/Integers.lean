import Bowsim.Prelude.Integers
import Bowsim.Py.Monad

/-!
# Arithmetic that can raise
-/

namespace Bowsim.Py

/-! ## Integers -/

/-- `a // b`. -/
def floordiv (a b : Int) : Py Int := if b ≠ 0 then pure (a.fdiv b) else throw .zeroDivisionError

/-- `a % b`. -/
def mod (a b : Int) : Py Int := if b ≠ 0 then pure (a.fmod b) else throw .zeroDivisionError

/-- `divmod(a, b)`. -/
def divmod (a b : Int) : Py (Int × Int) :=
  if b ≠ 0 then pure (a.fdiv b, a.fmod b) else throw .zeroDivisionError

/-- `a ** b`. A negative power is a float. -/
def pow (a b : Int) : Py Int :=
  if 0 ≤ b then pure (a ^ b.toNat) else throw (if a = 0 then .zeroDivisionError else .unmodelled)

/-- `a ^ b` modulo `m` by repeated squaring, for a `b` of at most `bits` bits. -/
def squareAndMultiply (a m : Int) : (bits b : Nat) → Int
  | 0, _ => Int.fmod 1 m
  | bits + 1, b =>
    let half := squareAndMultiply a m bits (b / 2)
    (half * half * a ^ (b % 2)).fmod m

/-- Euclid's algorithm, which keeps beside each remainder the multiple that gives it. -/
def bezout : (fuel : Nat) → (r r' s s' : Int) → Int
  | 0, _, _, s, _ => s
  | fuel + 1, r, r', s, s' => if r' = 0 then s else bezout fuel r' (r % r') s' (s - r / r' * s')

/-- `pow(a, b, m)`. A negative power is one of the inverse of `a`. -/
def powMod (a b m : Int) : Py Int :=
  if m ≠ 0 ∧ (0 ≤ b ∨ a.gcd m = 1) then
    let base := if 0 ≤ b then a else bezout (m.natAbs + 1) (a % m) m.natAbs 1 0
    pure (squareAndMultiply base m (b.natAbs.log2 + 1) b.natAbs)
  else throw .valueError

/-- `a << count`. -/
def shiftLeft (a count : Int) : Py Int :=
  if 0 ≤ count then pure (a * 2 ^ count.toNat) else throw .valueError

/-- `a >> count`. -/
def shiftRight (a count : Int) : Py Int :=
  if 0 ≤ count then pure (a >>> count.toNat) else throw .valueError

/-- `k.bit_count()`. -/
def bitCount (k : Int) : Int := (Nat.toDigits 2 k.natAbs).count '1'

/-- `round(k, digits)`. -/
def roundTo (k digits : Int) : Int :=
  let unit : Int := 10 ^ (-digits).toNat
  ratRound (k / unit) * unit

/-- `range(start, stop, step)`. -/
def range (start stop step : Int) : Py (List Int) :=
  if step ≠ 0 then pure (intRangeBy start stop step) else throw .valueError

/-- `math.isqrt(k)`. -/
def isqrt (k : Int) : Py Int := if 0 ≤ k then pure (intSqrt k) else throw .valueError

/-- `math.factorial(n)`. -/
def factorial (n : Int) : Py Int := if 0 ≤ n then pure (intFactorial n) else throw .valueError

/-- `math.comb(n, k)`. -/
def comb (n k : Int) : Py Int := if 0 ≤ n ∧ 0 ≤ k then pure (intChoose n k) else throw .valueError

/-- `math.perm(n, k)`. -/
def perm (n k : Int) : Py Int :=
  if 0 ≤ n ∧ 0 ≤ k then pure (if n < k then 0 else (intRange (n - k + 1) (n + 1)).prod)
  else throw .valueError

/-- `math.gcd(*ks)`. -/
def gcdOf (ks : List Int) : Int := ks.foldl (fun a b => a.gcd b) 0

/-- `math.lcm(*ks)`. -/
def lcmOf (ks : List Int) : Int := ks.foldl intLcm 1

/-! ## Fractions -/

/-- `x / y`, and `Fraction(x, y)`. -/
def div (x y : Rat) : Py Rat := if y ≠ 0 then pure (x / y) else throw .zeroDivisionError

/-- `x // y`. -/
def ratFloordiv (x y : Rat) : Py Int :=
  if y ≠ 0 then pure (x / y).floor else throw .zeroDivisionError

/-- `x % y`. -/
def ratMod (x y : Rat) : Py Rat :=
  if y ≠ 0 then pure (x - y * (x / y).floor) else throw .zeroDivisionError

/-- `round(x, digits)`. -/
def ratRoundTo (x : Rat) (digits : Int) : Rat := ratRound (x * 10 ^ digits) / 10 ^ digits

/-- `x ** k`. -/
def ratPow (x : Rat) (k : Int) : Py Rat :=
  if x ≠ 0 ∨ 0 ≤ k then pure (x ^ k) else throw .zeroDivisionError

end Bowsim.Py
