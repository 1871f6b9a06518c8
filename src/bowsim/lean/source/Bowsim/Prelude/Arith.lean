/-!
# Number systems

A definition takes a bare `Arith`, which promises no law, and so runs in any float format.
A claim that needs laws takes an `OrderedField`.
-/

namespace Bowsim

/-- The operations of a number system. -/
class Arith (α : Type) extends Add α, Sub α, Mul α, Div α, Neg α, LE α, LT α where
  [ofNat : ∀ n, OfNat α n]
  [decEq : DecidableEq α]
  [decLe : DecidableLE α]
  [decLt : DecidableLT α]
  /-- The value of a rational, rounded once. -/
  ofRat : Rat → α
  /-- The greater of two values; NaN if either is. -/
  maximum : α → α → α
  /-- Whether the operations round their results. -/
  rounds : Bool
  /-- `rounds` again, for `ifRounded`. It is reducible, so tactics find its value unasked. -/
  mends : Bool := rounds

attribute [reducible] Arith.mends
attribute [implicit_reducible] Arith.ofNat Arith.decEq Arith.decLe Arith.decLt
attribute [instance low] Arith.ofNat Arith.decEq Arith.decLe Arith.decLt
export Arith (maximum rounds)

/-- A number system with an exponential. -/
class HasExp (α : Type) where
  exp : α → α

/-- A number system with a square root. -/
class HasSqrt (α : Type) where
  sqrt : α → α

export HasExp (exp)
export HasSqrt (sqrt)

variable {α : Type} [Arith α]

variable (α) in
/-- A rational as a value of `α`, rounded once. -/
def ofRat (q : Rat) : α := Arith.ofRat q

/-- The greater of `x` and 0. -/
def relu (x : α) : α := maximum x 0

end Bowsim
