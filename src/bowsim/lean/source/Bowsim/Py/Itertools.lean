import Bowsim.Prelude.Fold
import Bowsim.Py.Lists

/-!
# `itertools` and `functools.reduce`

An iterator is the list of all that it yields.
-/

namespace Bowsim.Py

variable {α β κ : Type}

/-- `itertools.product(xs, ys)`. -/
protected def product (xs : List α) (ys : List β) : List (α × β) :=
  xs.flatMap fun x => ys.map (x, ·)

/-- `itertools.product(*factors)`. -/
def productAll : List (List α) → List (List α)
  | [] => [[]]
  | xs :: factors =>
    let tails := productAll factors
    xs.flatMap fun x => tails.map (x :: ·)

/-- `itertools.product(xs, repeat=count)`. -/
def productRepeat (xs : List α) (count : Int) : Py (List (List α)) :=
  if 0 ≤ count then pure (productAll (List.replicate count.toNat xs)) else throw .valueError

/-- Every way to pick `count` items one after another. From place `i`, `left` gives what the next
item is picked from. -/
def picks (left : List α → Nat → List α) : (count : Nat) → List α → List (List α)
  | 0, _ => [[]]
  | count + 1, xs => xs.zipIdx.flatMap fun (x, i) => (picks left count (left xs i)).map (x :: ·)

/-- `itertools.permutations(xs)`. -/
def permutations (xs : List α) : List (List α) := picks List.eraseIdx xs.length xs

/-- `itertools.permutations(xs, count)`. -/
def permutationsOf (xs : List α) (count : Int) : Py (List (List α)) :=
  if 0 ≤ count then pure (picks List.eraseIdx count.toNat xs) else throw .valueError

/-- `itertools.combinations(xs, count)`. -/
def combinations (xs : List α) (count : Int) : Py (List (List α)) :=
  if 0 ≤ count then pure (picks (fun xs i => xs.drop (i + 1)) count.toNat xs) else throw .valueError

/-- `itertools.combinations_with_replacement(xs, count)`. -/
def combinationsWithReplacement (xs : List α) (count : Int) : Py (List (List α)) :=
  if 0 ≤ count then pure (picks (fun xs i => xs.drop i) count.toNat xs) else throw .valueError

/-- `itertools.accumulate(xs, step)`. -/
def accumulate (step : α → α → α) : List α → List α
  | [] => []
  | first :: rest => rest.scanl step first

/-- `itertools.pairwise(xs)`. -/
def pairwise (xs : List α) : List (α × α) := xs.zip xs.tail

/-- `itertools.zip_longest(xs, ys, fillvalue=fill)`. -/
def zipLongest (xs ys : List α) (fill : α) : List (α × α) :=
  List.zipWithAll (fun x y => (x.getD fill, y.getD fill)) xs ys

/-- `itertools.islice(xs, start, stop, step)`. -/
def islice (xs : List α) (start stop : Option Int) (step : Int := 1) : Py (List α) :=
  if 0 ≤ start.getD 0 ∧ 0 ≤ stop.getD 0 ∧ 0 < step then pure (listSliceBy xs start stop step)
  else throw .valueError

/-- `itertools.compress(xs, selectors)`. -/
def compress (xs : List α) (selectors : List Bool) : List α :=
  ((xs.zip selectors).filter (·.2)).map (·.1)

/-- `itertools.groupby(xs, key)`, with each group read at once. -/
def groupby [DecidableEq κ] (key : α → κ) : List α → List (κ × List α)
  | [] => []
  | x :: rest =>
    match groupby key rest with
    | [] => [(key x, [x])]
    | (k, group) :: groups =>
      if key x = k then (k, x :: group) :: groups else (key x, [x]) :: (k, group) :: groups

/-- `functools.reduce(step, xs)`. -/
def reduce [Inhabited α] (step : α → α → α) (xs : List α) : Py α :=
  if xs ≠ [] then pure (foldFirstOf step default xs) else throw .typeError

/-- `functools.reduce(step, xs)`, with a step that can raise. -/
def reduceM [Inhabited α] (step : α → α → Py α) (xs : List α) : Py α :=
  if xs ≠ [] then xs.tail.foldlM step (listItem xs 0) else throw .typeError

end Bowsim.Py
