import Bowsim.Prelude.Fold
import Bowsim.Py.Lists

/-!
# Order: sorting, extremes, bisection and heaps

Lean orders integers, fractions, Booleans, strings and lists as Python does. Tuples are added here.
-/

namespace Bowsim

section
variable {α β : Type}

/-- Tuples are ordered by the first place at which they differ. -/
scoped instance tupleLT [LT α] [LT β] : LT (α × β) := ⟨fun p q => p.1 < q.1 ∨ p.1 = q.1 ∧ p.2 < q.2⟩

scoped instance tupleLE [LT α] [LE β] : LE (α × β) := ⟨fun p q => p.1 < q.1 ∨ p.1 = q.1 ∧ p.2 ≤ q.2⟩

variable [LT α] [DecidableLT α] [DecidableEq α]

instance [LT β] [DecidableLT β] : DecidableLT (α × β) := fun _ _ =>
  inferInstanceAs (Decidable (_ ∨ _))

instance [LE β] [DecidableLE β] : DecidableLE (α × β) := fun _ _ =>
  inferInstanceAs (Decidable (_ ∨ _))

scoped instance [LE β] [DecidableLE β] : Max (α × β) := maxOfLe
scoped instance [LE β] [DecidableLE β] : Min (α × β) := minOfLe
scoped instance : Max String := maxOfLe
scoped instance : Min String := minOfLe
scoped instance : Max (List α) := maxOfLe
scoped instance : Min (List α) := minOfLe

end

namespace Py

variable {α κ : Type}

/-- A type whose values Python can compare. A function that is generic in one takes this. -/
protected class Ord (α : Type) where
  [lt : LT α]
  [le : LE α]
  [max : Max α]
  [min : Min α]
  [decLT : DecidableLT α]
  [decLE : DecidableLE α]

attribute [implicit_reducible, instance low] Ord.lt Ord.le Ord.max Ord.min Ord.decLT Ord.decLE

instance : Py.Ord Int where
instance : Py.Ord Rat where
instance : Py.Ord Bool where
instance : Py.Ord String where
instance [Py.Ord α] [DecidableEq α] : Py.Ord (List α) where
instance [Py.Ord α] [DecidableEq α] [Py.Ord κ] : Py.Ord (α × κ) where

/-- Each item after its key. Python computes all the keys, in order, before it compares any. -/
def withKeys (key : α → Py κ) (xs : List α) : Py (List (κ × α)) := do
  return (← xs.mapM key).zip xs

/-! ## Sorting -/

section
variable [LE κ] [DecidableLE κ]

/-- `x` put before the first item whose key is not less than its own. -/
def insertBy (key : α → κ) (x : α) : List α → List α
  | [] => [x]
  | y :: rest => if key x ≤ key y then x :: y :: rest else y :: insertBy key x rest

/-- `sorted(xs, key=key, reverse=reverse)`. Items of equal key keep their order either way. -/
def sortedBy (key : α → κ) (xs : List α) (reverse : Bool := false) : List α :=
  if reverse then (xs.reverse.foldr (insertBy key) []).reverse else xs.foldr (insertBy key) []

/-- `sorted(xs, key=key, reverse=reverse)`, with a key that can raise. -/
def sortedByM (key : α → Py κ) (xs : List α) (reverse : Bool := false) : Py (List α) := do
  return (sortedBy (·.1) (← withKeys key xs) reverse).map (·.2)

end

/-! ## Extremes -/

/-- `max(xs)`. -/
protected def max [Max α] [Inhabited α] (xs : List α) : Py α :=
  if xs ≠ [] then pure (maxOf xs) else throw .valueError

/-- `min(xs)`. -/
protected def min [Min α] [Inhabited α] (xs : List α) : Py α :=
  if xs ≠ [] then pure (minOf xs) else throw .valueError

variable [LT κ] [DecidableLT κ]

/-- `max(xs, key=key, default=empty)`: the first item of the greatest key. -/
def maxByD (key : α → κ) (xs : List α) (empty : α) : α :=
  foldFirstOf (fun best x => if key best < key x then x else best) empty xs

/-- `min(xs, key=key, default=empty)`: the first item of the least key. -/
def minByD (key : α → κ) (xs : List α) (empty : α) : α :=
  foldFirstOf (fun best x => if key x < key best then x else best) empty xs

/-- `max(xs, key=key)`. -/
def maxBy [Inhabited α] (key : α → κ) (xs : List α) : Py α :=
  if xs ≠ [] then pure (maxByD key xs default) else throw .valueError

/-- `min(xs, key=key)`. -/
def minBy [Inhabited α] (key : α → κ) (xs : List α) : Py α :=
  if xs ≠ [] then pure (minByD key xs default) else throw .valueError

/-- `max(xs, key=key)`, with a key that can raise. -/
def maxByM [Inhabited α] [Inhabited κ] (key : α → Py κ) (xs : List α) : Py α := do
  return (← maxBy (·.1) (← withKeys key xs)).2

/-- `min(xs, key=key)`, with a key that can raise. -/
def minByM [Inhabited α] [Inhabited κ] (key : α → Py κ) (xs : List α) : Py α := do
  return (← minBy (·.1) (← withKeys key xs)).2

/-! A key may call the function that is being defined. -/

section
open Lean.Order
variable {γ : Type _} [PartialOrder γ] (key : γ → α → Py κ) (xs : List α) (h : monotone key)
include h

omit [LT κ] [DecidableLT κ] in
theorem monotone_withKeys : monotone fun x => withKeys (key x) xs :=
  monotone_bind Py _ _ (List.monotone_mapM _ _ h) (monotone_const _)

omit [LT κ] [DecidableLT κ] in
@[partial_fixpoint_monotone] theorem monotone_sortedByM [LE κ] [DecidableLE κ] (reverse : Bool) :
    monotone fun x => sortedByM (key x) xs reverse :=
  monotone_bind Py _ _ (monotone_withKeys key xs h) (monotone_const _)

variable [Inhabited α] [Inhabited κ]

@[partial_fixpoint_monotone] theorem monotone_maxByM : monotone fun x => maxByM (key x) xs :=
  monotone_bind Py _ _ (monotone_withKeys key xs h) (monotone_const _)

@[partial_fixpoint_monotone] theorem monotone_minByM : monotone fun x => minByM (key x) xs :=
  monotone_bind Py _ _ (monotone_withKeys key xs h) (monotone_const _)

end

/-! ## `bisect` -/

/-- Where bisection of `lo ≤ i < hi` finds that `before` stops holding. -/
def bisect (before : α → Bool) (xs : List α) : (fuel lo hi : Nat) → Nat
  | 0, lo, _ => lo
  | fuel + 1, lo, hi =>
    let mid := (lo + hi) / 2
    if hi ≤ lo then lo
    else if xs[mid]?.any before then bisect before xs fuel (mid + 1) hi
    else bisect before xs fuel lo mid

variable [LT α] [DecidableLT α]

/-- `bisect.bisect_left(xs, x)`. -/
def bisectLeft (xs : List α) (x : α) : Int := bisect (· < x) xs xs.length 0 xs.length

/-- `bisect.bisect_right(xs, x)`. -/
def bisectRight (xs : List α) (x : α) : Int := bisect (¬x < ·) xs xs.length 0 xs.length

/-- `bisect.bisect_left(xs, x, lo, hi)`, or with `right` its twin. A `hi` of -1 is the length. -/
def bisectBetween (right : Bool) (xs : List α) (x : α) (lo : Int) (hi : Int := -1) : Py Int :=
  let rec search : (fuel lo hi : Nat) → Py Int
    | 0, lo, _ => pure lo
    | fuel + 1, lo, hi =>
      let mid := (lo + hi) / 2
      if hi ≤ lo then pure lo
      else match xs[mid]? with
        | none => throw .indexError
        | some y =>
          if (if right then ¬x < y else y < x) then search fuel (mid + 1) hi else search fuel lo mid
  let stop := if hi = -1 then xs.length else hi.toNat
  if 0 ≤ lo then search stop lo.toNat stop else throw .valueError

/-- `bisect.insort_left(xs, x)`. -/
def insortLeft (xs : List α) (x : α) : List α := Py.insert xs (bisectLeft xs x) x

/-- `bisect.insort_right(xs, x)`. -/
def insortRight (xs : List α) (x : α) : List α := Py.insert xs (bisectRight xs x) x

/-! ## `heapq`

A heap is a list that the program can read, so the items move exactly as they do in CPython.
-/

/-- `x` put at `place`, and raised above its greater ancestors as far as `top`. -/
def siftUp (x : α) (top : Nat) : (fuel : Nat) → List α → (place : Nat) → List α
  | 0, heap, place => heap.set place x
  | fuel + 1, heap, place =>
    let parent := heap.getD ((place - 1) / 2) x
    if top < place ∧ x < parent then siftUp x top fuel (heap.set place parent) ((place - 1) / 2)
    else heap.set place x

/-- The lesser children moved up from `place` to a leaf, and `x` raised from there. -/
def siftDown (x : α) (top : Nat) : (fuel : Nat) → List α → (place : Nat) → List α
  | 0, heap, place => siftUp x top place heap place
  | fuel + 1, heap, place =>
    let left := 2 * place + 1
    match heap.drop left with
    | [] => siftUp x top place heap place
    | [a] => siftDown x top fuel (heap.set place a) left
    | a :: b :: _ =>
      if a < b then siftDown x top fuel (heap.set place a) left
      else siftDown x top fuel (heap.set place b) (left + 1)

/-- `heapq.heappush(heap, x)`. -/
def heappush (heap : List α) (x : α) : List α := siftUp x 0 heap.length (heap ++ [x]) heap.length

/-- `heapq.heapify(xs)`. -/
def heapify (xs : List α) : List α :=
  (xs.take (xs.length / 2)).zipIdx.foldr (fun (x, i) heap => siftDown x i xs.length heap i) xs

/-- `heapq.heappushpop(heap, x)`. -/
def heappushpop (heap : List α) (x : α) : α × List α :=
  let least := heap.headD x
  if least < x then (least, siftDown x 0 heap.length heap 0) else (x, heap)

/-- `heapq.heapreplace(heap, x)`. -/
def heapreplace [Inhabited α] (heap : List α) (x : α) : Py (α × List α) :=
  if heap ≠ [] then pure (listItem heap 0, siftDown x 0 heap.length heap 0) else throw .indexError

/-- `heapq.heappop(heap)`. -/
def heappop [Inhabited α] (heap : List α) : Py (α × List α) :=
  if heap ≠ [] then
    pure (listItem heap 0, siftDown (listItem heap (-1)) 0 heap.length heap.dropLast 0)
  else throw .indexError

end Py

end Bowsim
