import Bowsim.Prelude.FloatBasic

/-!
# The correctly rounded square root and exponential

Both use whole numbers alone, so that the kernel can evaluate them.
-/

namespace Bowsim.Fp
variable {F : FloatFormat}

/-- The float nearest to √x; NaN below zero. -/
protected def sqrt : Fp F → Fp F
  | finite (.ofNat a) _ =>
    -- In half units the root is √n. Rounding changes only at whole numbers of half units, so
    -- `root + 1/2` stands for every number strictly between `root` and `root + 1`.
    let n := 4 * a * F.scale
    let root := n.sqrt
    ofRatio (2 * root + if root * root = n then 0 else 1 : Nat) 4
  | infinite false => infinite false
  | _ => nan

/-- A real number between `lower / one` and `upper / one`, for a `one` that the context gives. -/
structure Enclosure where
  /-- The lower bound. -/
  lower : Nat
  /-- The upper bound. -/
  upper : Nat

/-- Encloses the sum of the exponential series at `a / b ≤ 1/2`, from its term number `k` on, given
an enclosure of that term. Each term is at most half of the last, so a tail is at most twice its
first term. -/
def seriesTail (a b : Nat) : (fuel k : Nat) → (term : Enclosure) → Enclosure
  | 0, _, term => ⟨term.lower, 2 * term.upper⟩
  | fuel + 1, k, ⟨lower, upper⟩ =>
    bif Nat.ble upper 1 then ⟨lower, 2 * upper⟩ else
      let divisor := b * (k + 1)
      let ⟨low, high⟩ := seriesTail a b fuel (k + 1) ⟨lower * a / divisor, upper * a / divisor + 1⟩
      ⟨lower + low, upper + high⟩

/-- Encloses exp(a / b), where a / b ≤ 2^halvings / 2, by exp(x) = exp(x / 2)². -/
def encloseExp (one a b : Nat) : (halvings : Nat) → Enclosure
  | 0 => seriesTail a b one 0 ⟨one, one⟩
  | halvings + 1 =>
    let ⟨lower, upper⟩ := encloseExp one a (2 * b) halvings
    ⟨lower * lower / one, upper * upper / one + 1⟩

/-- Rounds the exponential of `a` units, doubling the working precision `bits` until both ends of an
enclosure round alike. That happens, as exp is irrational at every other rational than 0, where it
is a float. Were the fuel to run out first, the result would be NaN, never a wrong number. -/
def roundExp (a : Int) (halvings : Nat) : (fuel bits : Nat) → Fp F
  | 0, _ => nan
  | fuel + 1, bits =>
    let one := 2 ^ bits
    let ⟨lower, upper⟩ := encloseExp one a.natAbs F.scale halvings
    let rounded (bound : Nat) : Fp F :=
      if a < 0 then ofRatio (one * F.scale : Nat) bound else ofRatio (bound * F.scale : Nat) one
    let result := rounded lower
    if result = rounded upper then result else roundExp a halvings fuel (2 * bits)

/-- The float nearest to eˣ; 0 at −∞. -/
protected def exp : Fp F → Fp F
  | finite a _ =>
    let whole := a.natAbs / F.scale
    if a = 0 then 1
    -- As e > 2, from here on the result overflows, or is less than ω / 2.
    else if F.p + 2 ^ F.q ≤ whole then (if a < 0 then 0 else infinite false)
    else
      let halvings := whole.log2 + 2
      roundExp a halvings 32 (F.p + halvings + 12)
  | infinite negative => if negative then 0 else infinite false
  | nan => nan

end Bowsim.Fp
