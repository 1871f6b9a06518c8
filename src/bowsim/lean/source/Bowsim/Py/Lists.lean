import Bowsim.Prelude.Integers
import Bowsim.Prelude.Lists
import Bowsim.Py.Monad

/-!
# Lists, tuples and deques

A method that changes its list returns the new list, after its own result if it has one.
-/

namespace Bowsim.Py

variable {α β : Type}

/-! ## Items -/

/-- Python takes `i` as an index of `xs`. A negative one counts from the end. -/
abbrev InRange (xs : List α) (i : Int) : Prop := -(xs.length : Int) ≤ i ∧ i < xs.length

/-- `xs` with `x` in the place of `xs[i]`. -/
def listSet (xs : List α) (i : Int) (x : α) : List α := xs.set (listPlace xs i) x

/-- `xs` without `xs[i]`. -/
def listDelete (xs : List α) (i : Int) : List α := xs.eraseIdx (listPlace xs i)

/-- `xs[i]`. -/
def getItem [Inhabited α] (xs : List α) (i : Int) : Py α :=
  if InRange xs i then pure (listItem xs i) else throw .indexError

/-- `xs[i] = x`. -/
def setItem (xs : List α) (i : Int) (x : α) : Py (List α) :=
  if InRange xs i then pure (listSet xs i x) else throw .indexError

/-- `del xs[i]`. -/
def delItem (xs : List α) (i : Int) : Py (List α) :=
  if InRange xs i then pure (listDelete xs i) else throw .indexError

/-- `xs.pop(i)`. -/
def popAt [Inhabited α] (xs : List α) (i : Int) : Py (α × List α) :=
  if InRange xs i then pure (listItem xs i, listDelete xs i) else throw .indexError

/-- `xs.pop()`. -/
def pop [Inhabited α] (xs : List α) : Py (α × List α) :=
  if xs ≠ [] then pure (listItem xs (-1), xs.dropLast) else throw .indexError

/-- `xs.popleft()`. -/
def popleft [Inhabited α] (xs : List α) : Py (α × List α) :=
  if xs ≠ [] then pure (listItem xs 0, xs.tail) else throw .indexError

/-- `next(iterator)`, and what is left of the iterator. -/
def next [Inhabited α] (xs : List α) : Py (α × List α) :=
  if xs ≠ [] then pure (listItem xs 0, xs.tail) else throw .stopIteration

/-- `xs.insert(i, x)`. -/
protected def insert (xs : List α) (i : Int) (x : α) : List α :=
  xs.take (listPlace xs i) ++ x :: listFrom xs i

/-- `xs.remove(x)`. -/
def remove [DecidableEq α] (xs : List α) (x : α) : Py (List α) :=
  if x ∈ xs then pure (xs.erase x) else throw .valueError

/-- `xs.index(x)`. -/
protected def index [DecidableEq α] (xs : List α) (x : α) : Py Int :=
  if x ∈ xs then pure (xs.idxOf x : Nat) else throw .valueError

/-- `xs.index(x, start, stop)`. -/
def indexBetween [DecidableEq α] (xs : List α) (x : α) (start : Int) (stop : Int := xs.length) :
    Py Int := do
  return listPlace xs start + (← Py.index (listSlice xs start stop) x)

/-- `xs.rotate(steps)`, to the right. -/
def rotate (xs : List α) (steps : Int) : List α :=
  let cut := (-steps % xs.length).toNat
  xs.drop cut ++ xs.take cut

/-- `enumerate(xs, start)`. -/
def enumerate (xs : List α) (start : Int := 0) : List (Int × α) :=
  (intRange start (start + xs.length)).zip xs

/-- `zip(xs, ys, strict=True)`. -/
def zipStrict (xs : List α) (ys : List β) : Py (List (α × β)) :=
  if xs.length = ys.length then pure (xs.zip ys) else throw .valueError

/-- `zip(*rows)`, which stops at the end of the shortest row. -/
def transpose : List (List α) → List (List α)
  | [] => []
  | [row] => row.map ([·])
  | row :: rows => List.zipWith (· :: ·) row (transpose rows)

/-- The value of an optional, where `None` would raise `error`. -/
def unwrap [Inhabited α] (x : Option α) (error : PyError := .typeError) : Py α :=
  if x ≠ none then pure (x.getD default) else throw error

/-! ## Vectors -/

/-- The index that `v[k]` reads in a vector of `n` entries. -/
def toIndex (n : Nat) (k : Int) : Py (Fin n) :=
  if h : 0 ≤ k ∧ k < n then pure ⟨k.toNat, by omega⟩ else throw .indexError

/-- The vector of the results of `entry`, which are computed in order. -/
def tabulate (n : Nat) (entry : Fin n → Py α) : Py (Fin n → α) := do
  let results := (← (List.finRange n).mapM entry).toArray
  if h : results.size = n then return fun i => results[i] else diverge

/-! ## Iterators -/

/-- A run that Python may not carry out in full, since an iterator puts it off. What it raises is
then no certain outcome. -/
def lazily (run : Py α) : Py α := ExceptT.adapt (fun _ => .unmodelled) run

section
open Lean.Order
variable {γ : Type _} [PartialOrder γ]

@[partial_fixpoint_monotone]
theorem monotone_tabulate (n : Nat) (entry : γ → Fin n → Py α) (h : monotone entry) :
    monotone fun x => tabulate n (entry x) :=
  monotone_bind Py _ _ (List.monotone_mapM _ _ h) (monotone_const _)

@[partial_fixpoint_monotone]
theorem monotone_flatMapM (f : γ → α → Py (List β)) (xs : List α) (h : monotone f) :
    monotone fun x => xs.flatMapM (f x) := by
  unfold List.flatMapM
  generalize ([] : List (List β)) = done
  induction xs generalizing done with
  | nil => exact monotone_const _
  | cons first _ ih =>
    exact monotone_bind Py _ _ (monotone_apply first _ h) (monotone_of_monotone_apply _ fun _ => ih _)

@[partial_fixpoint_monotone]
theorem monotone_filterMapM (f : γ → α → Py (Option β)) (xs : List α) (h : monotone f) :
    monotone fun x => xs.filterMapM (f x) := by
  unfold List.filterMapM
  generalize ([] : List β) = done
  induction xs generalizing done with
  | nil => exact monotone_const _
  | cons first _ ih =>
    refine monotone_bind Py _ _ (monotone_apply first _ h) (monotone_of_monotone_apply _ fun kept => ?_)
    cases kept <;> exact ih _

@[partial_fixpoint_monotone]
theorem monotone_lazily (run : γ → Py α) (h : monotone run) : monotone fun x => lazily (run x) :=
  Functor.monotone_map (m := Option) run _ h

end

/-! ## Unpacking -/

/-- `xs`, to be unpacked into `count` names. -/
def unpack (xs : List α) (count : Nat) : Py (List α) :=
  if xs.length = count then pure xs else throw .valueError

/-- `xs`, to be unpacked into `count` names and a starred one. -/
def unpackStarred (xs : List α) (count : Nat) : Py (List α) :=
  if count ≤ xs.length then pure xs else throw .valueError

/-! ## Slices -/

/-- `xs[start:stop] = ys`. -/
def setSlice (xs : List α) (start stop : Int) (ys : List α) : List α :=
  xs.take (listPlace xs start) ++ ys ++ xs.drop (max (listPlace xs start) (listPlace xs stop))

/-- `del xs[start:stop]`. -/
def delSlice (xs : List α) (start stop : Int) : List α := setSlice xs start stop []

/-- The places that `[start:stop:step]` picks among `length` items, for a step that is not 0. -/
def slicePlaces (length : Nat) (start stop : Option Int) (step : Int) : List Nat :=
  let low : Int := if step < 0 then -1 else 0
  let high := low + length
  let clip (i : Int) := max low (min high (if i < 0 then i + length else i))
  let first := start.elim (if step < 0 then high else low) clip
  let last := stop.elim (if step < 0 then low else high) clip
  (intRangeBy first last step).map Int.toNat

/-- `xs[start:stop:step]`, for a step that is not 0. -/
def listSliceBy (xs : List α) (start stop : Option Int) (step : Int) : List α :=
  let items := xs.toArray
  (slicePlaces xs.length start stop step).filterMap (items[·]?)

/-- `xs[start:stop:step]`. -/
def sliceBy (xs : List α) (start stop : Option Int) (step : Int) : Py (List α) :=
  if step ≠ 0 then pure (listSliceBy xs start stop step) else throw .valueError

/-- `xs[start:stop:step] = ys`. Only with a step of 1 may the length change. -/
def setSliceBy (xs : List α) (start stop : Option Int) (step : Int) (ys : List α) : Py (List α) :=
  let places := slicePlaces xs.length start stop step
  if step = 1 then pure (setSlice xs (start.getD 0) (stop.getD xs.length) ys)
  else if step ≠ 0 ∧ places.length = ys.length then
    pure ((places.zip ys).foldl (fun items (i, y) => items.setIfInBounds i y) xs.toArray).toList
  else throw .valueError

/-- `del xs[start:stop:step]`. -/
def delSliceBy (xs : List α) (start stop : Option Int) (step : Int) : Py (List α) :=
  let places := slicePlaces xs.length start stop step
  if step ≠ 0 then pure ((xs.zipIdx.filter (·.2 ∉ places)).map (·.1)) else throw .valueError

end Bowsim.Py
