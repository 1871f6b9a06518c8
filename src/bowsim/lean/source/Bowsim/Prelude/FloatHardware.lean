import Bowsim.Prelude.Float
import Bowsim.Prelude.Hardware

/-!
# Hardware's formats, and the correctly rounded erf and tanh

`Fp F` has the paper's formats. `HardwareFloat H` has the others too: any bias, no infinities,
saturation, and any rounding rule. No theorem of the library is about it.
-/

namespace Bowsim
open HasExact

namespace ExactValue

/-- A lower and an upper bound, for each working precision. -/
abbrev Bounds := (bits : Nat) → Rat × Rat

/-- Doubles the working precision until both bounds round alike. Were the fuel to run out first,
the result would be NaN, never a wrong number. -/
def settle {α : Type} [HasExact α] (bounds : Bounds) : (fuel bits : Nat) → α
  | 0, _ => round nan
  | fuel + 1, bits =>
    let (lower, upper) := bounds bits
    let result : α := round (finite lower)
    if exact result = exact (round (finite upper) : α) then result
    else settle bounds fuel (2 * bits)

/-- Encloses eˣ, for 0 ≤ x. -/
def expBounds (x : Rat) : Bounds := fun bits =>
  let halvings := x.floor.toNat.log2 + 2
  let one := 2 ^ (bits + halvings)
  let ⟨lower, upper⟩ := Fp.encloseExp one x.num.toNat x.den halvings
  (mkRat lower one, mkRat upper one)

/-- Encloses a series of positive terms from its term number `k` on, given an enclosure of that
term. The next term is `ratio k` times as large. Once a ratio is at most 1/2, so are all later
ones, and the tail is at most twice its first term. -/
def series (ratio : Nat → Nat × Nat) : (fuel k : Nat) → (term : Fp.Enclosure) → Fp.Enclosure
  | 0, _, term => ⟨term.lower, 2 * term.upper⟩
  | fuel + 1, k, ⟨lower, upper⟩ =>
    let (a, b) := ratio k
    bif Nat.ble upper 2 && Nat.ble (2 * a) b then ⟨lower, 2 * upper⟩ else
      let ⟨low, high⟩ := series ratio fuel (k + 1) ⟨lower * a / b, upper * a / b + 1⟩
      ⟨lower + low, upper + high⟩

/-- Encloses erf x = 2x / √π · exp(−x²) · Σ (2x²)ᵏ / (2k + 1)!!, for 0 ≤ x, with
π = 2 Σ k! / (2k + 1)!!. -/
def erfBounds (x : Rat) : Bounds := fun bits =>
  let one := 2 ^ bits
  let square := x * x
  let pi := series (fun k => (k + 1, 2 * k + 3)) one 0 ⟨2 * one, 2 * one⟩
  let ratio (k : Nat) := (2 * square.num.toNat, square.den * (2 * k + 3))
  let sum := series ratio (one + 2 * square.num.toNat) 0 ⟨one, one⟩
  let (low, high) := expBounds square bits
  (2 * x * sum.lower / (high * ((pi.upper * one).sqrt + 1 : Nat)),
    2 * x * sum.upper / (low * ((pi.lower * one).sqrt : Nat)))

/-- Encloses tanh x = (e²ˣ − 1) / (e²ˣ + 1), for 0 ≤ x. -/
def tanhBounds (x : Rat) : Bounds := fun bits =>
  let (low, high) := expBounds (2 * x) bits
  ((low - 1) / (low + 1), (high - 1) / (high + 1))

/-- Rounds erf or tanh in a format of `p` mantissa bits. Both are odd. Where `near` says so, they
are within 2^−(p+2) of 1, and every such number rounds alike. -/
def sigmoidal {α : Type} [HasExact α] (p : Nat) (bounds : Rat → Bounds) (near : Rat → Bool)
    (x : α) : α :=
  match exact x with
  | finite a =>
    let sign : Rat := a.num.sign
    if a = 0 || near a.abs then round (finite (sign * (1 - mkRat 1 (2 ^ (p + 3)))))
    else settle (fun bits => (bounds a.abs bits).map (sign * ·) (sign * ·)) 32 (p + 24)
  | infinite negative => round (finite (if negative then -1 else 1))
  | nan => x

/-- The correctly rounded error function. 1 − erf x < exp(−x²). -/
def erf {α : Type} [HasExact α] (p : Nat) : α → α :=
  sigmoidal p erfBounds fun x => (p + 2 : Nat) ≤ x * x

/-- The correctly rounded hyperbolic tangent. 1 − tanh x < 2 exp(−2x). -/
def tanh {α : Type} [HasExact α] (p : Nat) : α → α :=
  sigmoidal p tanhBounds fun x => (p + 3 : Nat) ≤ 2 * x

end ExactValue

section
variable {F : FloatFormat}

instance : HasExact (Fp F) where
  exact | .nan => .nan | .infinite s => .infinite s | x => .finite x.exact
  round | .nan => .nan | .infinite s => .infinite s | .finite a => F.round a

instance : HasFma (Fp F) := ⟨fused⟩
instance : HasErf (Fp F) := ⟨ExactValue.erf F.p⟩
instance : HasTanh (Fp F) := ⟨ExactValue.tanh F.p⟩

end

namespace HardwareFormat

/-- A rounding rule takes a rational to one of the two integers beside it. -/
abbrev Rounding := Rat → Int

def nearestEven : Rounding := fun x => x.num.sign * FloatFormat.nearestEven x.num.natAbs x.den
def nearestAway : Rounding := fun x => x.num.sign * (x.abs + 1 / 2).floor
def towardZero : Rounding := fun x => x.num.tdiv x.den
def up : Rounding := Rat.ceil
def down : Rounding := Rat.floor

/-- What a result beyond the largest number becomes. -/
inductive Overflow where
  | infinity | nan | saturate

end HardwareFormat

/-- A grid of values, an overflow rule and a rounding rule. -/
structure HardwareFormat where
  /-- The number of mantissa bits, without the leading one. -/
  p : Nat
  /-- The exponent of the smallest normal float. -/
  minExponent : Int
  /-- The largest finite float. -/
  largest : Rat
  overflow : HardwareFormat.Overflow
  rounding : HardwareFormat.Rounding

namespace HardwareFormat
variable (H : HardwareFormat)

/-- The distance between the floats around `x`. -/
def spacing (x : Rat) : Rat :=
  let least : Rat := 2 ^ (H.minExponent - H.p)
  least * 2 ^ ((x.abs / least).floor.toNat.log2 - H.p)

/-- ±Ω. -/
def edge (negative : Bool) : ExactValue := .finite (if negative then -H.largest else H.largest)

/-- What an infinite result becomes. -/
def beyond (negative : Bool) : ExactValue :=
  match H.overflow with
  | .infinity => .infinite negative
  | .nan => .nan
  | .saturate => H.edge negative

/-- Rounds once. Past Ω, a rule that takes ±7/4 to ±1 stops at ±Ω. -/
def round : ExactValue → ExactValue
  | .finite x =>
    let y := H.rounding (x / H.spacing x) * H.spacing x
    if y.abs ≤ H.largest then .finite y
    else if H.rounding (x.num.sign * 7 / 4) = x.num.sign then H.edge (x < 0)
    else H.beyond (x < 0)
  | .infinite negative => H.beyond negative
  | .nan => .nan

end HardwareFormat

/-- A value of the format `H`. Every operation is the exact one, rounded once. -/
structure HardwareFloat (H : HardwareFormat) where
  private mk ::
  value : ExactValue
  deriving DecidableEq

namespace HardwareFloat
variable {H : HardwareFormat}

instance : HasExact (HardwareFloat H) := ⟨value, fun x => ⟨H.round x⟩⟩

instance : Inhabited (HardwareFloat H) := ⟨round .nan⟩

instance : Arith (HardwareFloat H) where
  add x y := round (x.value.add y.value)
  sub x y := round (x.value.add y.value.neg)
  mul x y := round (x.value.mul y.value)
  div x y := round (x.value.div y.value)
  neg x := round x.value.neg
  le x y := x.value.le y.value
  lt x y := x.value.le y.value ∧ x ≠ y
  ofNat n := ⟨round (.finite n)⟩
  decLe _ _ := inferInstanceAs (Decidable (_ = _))
  decLt _ _ := inferInstanceAs (Decidable (_ ∧ _))
  ofRat a := round (.finite a)
  maximum x y := if x.value.le y.value then y else if y.value.le x.value then x else round .nan
  rounds := true

instance : HasSqrt (HardwareFloat H) where
  sqrt x := match x.value with
    | .finite a =>
      if a < 0 then round .nan else
        -- Rounding changes only at whole numbers of `unit`, as in `Fp.sqrt`.
        let unit := min 1 (H.spacing 0) / 2
        let n := (a / (unit * unit)).floor.toNat
        round (.finite (unit * (n.sqrt + if n.sqrt * n.sqrt = n then 0 else 1 / 2)))
    | .infinite true => round .nan
    | _ => x

instance : HasExp (HardwareFloat H) where
  exp x := match x.value with
    | .finite a =>
      -- As e > 2, from `far` on the result overflows, or is less than ω / 2.
      let far := H.largest.ceil.toNat.log2 + H.p + H.minExponent.natAbs + 2
      let bounds := ExactValue.expBounds (min a.abs far)
      if a = 0 then 1
      else ExactValue.settle (if a < 0 then fun bits => (bounds bits).map (·⁻¹) (·⁻¹) else bounds)
        32 (H.p + 24)
    | .infinite true => 0
    | _ => x

instance : HasFma (HardwareFloat H) := ⟨fused⟩
instance : HasErf (HardwareFloat H) := ⟨ExactValue.erf H.p⟩
instance : HasTanh (HardwareFloat H) := ⟨ExactValue.tanh H.p⟩

end HardwareFloat
end Bowsim
