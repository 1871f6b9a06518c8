import Bowsim.Prelude.Arith

/-!
# Folds

Rounded arithmetic is not associative, so each fold runs from the left and starts from its first
element. Python has no empty fold of scalars; here an empty one has a default value.
-/

namespace Bowsim

variable {α β : Type}

/-- `step (… (step (x 0) (x 1)) …) (x (n - 1))`, or `empty` if `n = 0`. -/
def foldFirst (step : β → β → β) (empty : β) : (n : Nat) → (Fin n → β) → β
  | 0, _ => empty
  | 1, x => x 0
  | n + 2, x => step (foldFirst step empty (n + 1) fun i => x i.castSucc) (x (Fin.last _))

/-- The same fold, of a list. -/
def foldFirstOf (step : β → β → β) (empty : β) : List β → β
  | [] => empty
  | first :: rest => rest.foldl step first

/-- Python's `max` of a list, which it refuses when the list is empty. -/
def maxOf [Max β] [Inhabited β] : List β → β := foldFirstOf max default

/-- Python's `min` of a list, which it refuses when the list is empty. -/
def minOf [Min β] [Inhabited β] : List β → β := foldFirstOf min default

variable [Arith α]

/-- `x 0 + x 1 + …`, from the left. -/
def total (n : Nat) (x : Fin n → α) : α := foldFirst (· + ·) 0 n x

/-- `x 0 * x 1 * …`, from the left. -/
def product (n : Nat) (x : Fin n → α) : α := foldFirst (· * ·) 1 n x

/-- The maximum of `x 0, x 1, …`. -/
def largest (n : Nat) (x : Fin n → α) : α := foldFirst maximum 0 n x

/-- The sum of a list, from the left. -/
def totalOf : List α → α := foldFirstOf (· + ·) 0

/-- The product of a list, from the left. -/
def productOf : List α → α := foldFirstOf (· * ·) 1

/-- The maximum of a list. -/
def largestOf : List α → α := foldFirstOf maximum 0

end Bowsim
