import Bowsim.Py.Monad

/-!
# Sets

A method that changes its set returns the new set.
-/

namespace Bowsim.Py

/-- A `set` or `frozenset`. The order of `items` is not Python's, so only what ignores order may
read it, and `==` is `Equal` and not `=`. -/
structure Set (α : Type) where
  items : List α
  nodup : items.Nodup
  deriving DecidableEq

namespace Set

variable {α : Type}

/-- `set()`. -/
def empty : Set α := ⟨[], .nil⟩

instance : Inhabited (Set α) := ⟨empty⟩

instance : Membership α (Set α) := ⟨fun s x => x ∈ s.items⟩

/-- `s <= t`. -/
instance : HasSubset (Set α) := ⟨fun s t => ∀ x ∈ s.items, x ∈ t⟩

/-- `len(s)`. -/
abbrev size (s : Set α) : Nat := s.items.length

/-- `{x for x in s if keep(x)}`. -/
def filter (s : Set α) (keep : α → Bool) : Set α := ⟨s.items.filter keep, s.nodup.filter _⟩

variable [DecidableEq α]

instance (x : α) (s : Set α) : Decidable (x ∈ s) := inferInstanceAs (Decidable (x ∈ s.items))

instance (s t : Set α) : Decidable (s ⊆ t) := inferInstanceAs (Decidable (∀ x ∈ s.items, x ∈ t))

/-- `s.add(x)`. -/
def add (s : Set α) (x : α) : Set α :=
  if known : x ∈ s then s else ⟨x :: s.items, List.nodup_cons.mpr ⟨known, s.nodup⟩⟩

/-- `s.update(xs)`. -/
def update (s : Set α) (xs : List α) : Set α := xs.foldl add s

/-- `set(xs)`. -/
def ofList (xs : List α) : Set α := empty.update xs

/-- `s.discard(x)`. -/
def discard (s : Set α) (x : α) : Set α := s.filter (· ≠ x)

/-- `s.remove(x)`. -/
def remove (s : Set α) (x : α) : Py (Set α) := if x ∈ s then pure (s.discard x) else throw .keyError

/-- `s | t`. -/
instance : Union (Set α) := ⟨fun s t => s.update t.items⟩

/-- `s & t`. -/
instance : Inter (Set α) := ⟨fun s t => s.filter (· ∈ t)⟩

/-- `s - t`. -/
instance : SDiff (Set α) := ⟨fun s t => s.filter (· ∉ t)⟩

/-- `s ^ t`. -/
def symmDiff (s t : Set α) : Set α := s \ t ∪ t \ s

/-- `s < t`. -/
abbrev ProperSubset (s t : Set α) : Prop := s ⊆ t ∧ ¬t ⊆ s

/-- `s.isdisjoint(t)`. -/
abbrev Disjoint (s t : Set α) : Prop := ∀ x ∈ s.items, x ∉ t

instance [Repr α] : Repr (Set α) := ⟨fun s => Repr.addAppParen ("Py.Set.ofList " ++ repr s.items)⟩

end Set

end Bowsim.Py
