import Bowsim.Py.Order
import Bowsim.Py.Set

/-!
# Dicts and counters

A method that changes its dict returns the new dict, after its own result if it has one.
-/

namespace Bowsim.Py

/-- A `dict`, `defaultdict` or `Counter`: its items in order of insertion. Python's `==` ignores
that order, so it is `Equal` and not `=`. -/
structure Dict (κ ν : Type) where
  items : List (κ × ν)
  nodup : (items.map (·.1)).Nodup
  deriving DecidableEq

variable {κ ν : Type}

namespace Dict

/-- `{}`. -/
def empty : Dict κ ν := ⟨[], .nil⟩

instance : Inhabited (Dict κ ν) := ⟨empty⟩

/-- `d.keys()`. -/
def keys (d : Dict κ ν) : List κ := d.items.map (·.1)

/-- `d.values()`. -/
def values (d : Dict κ ν) : List ν := d.items.map (·.2)

/-- `d.keys()`, as a set. -/
def keySet (d : Dict κ ν) : Set κ := ⟨d.keys, d.nodup⟩

/-- `len(d)`. -/
abbrev size (d : Dict κ ν) : Nat := d.items.length

instance : Membership κ (Dict κ ν) := ⟨fun d k => k ∈ d.keys⟩

/-- The items that pass a test. -/
def filter (d : Dict κ ν) (keep : κ × ν → Bool) : Dict κ ν :=
  ⟨d.items.filter keep, d.nodup.sublist (List.filter_sublist.map _)⟩

/-- `d.popitem()`, which takes the last item. -/
def popitem (d : Dict κ ν) : Py ((κ × ν) × Dict κ ν) :=
  match d.items.getLast? with
  | some item => pure (item, ⟨d.items.dropLast, d.nodup.sublist ((List.dropLast_sublist _).map _)⟩)
  | none => throw .keyError

variable [DecidableEq κ]

instance (k : κ) (d : Dict κ ν) : Decidable (k ∈ d) := inferInstanceAs (Decidable (k ∈ d.keys))

/-- `d.get(k)`. -/
def get? (d : Dict κ ν) (k : κ) : Option ν := d.items.lookup k

/-- `d.get(k, missing)`. -/
def getD (d : Dict κ ν) (k : κ) (missing : ν) : ν := (d.get? k).getD missing

/-- `d[k]`. -/
def getItem [Inhabited ν] (d : Dict κ ν) (k : κ) : Py ν :=
  if k ∈ d then pure (d.getD k default) else throw .keyError

/-- The items with `v` at `k`: in the key's place if it has one, and otherwise last. -/
def put (items : List (κ × ν)) (k : κ) (v : ν) : List (κ × ν) :=
  if k ∈ items.map (·.1) then items.map fun item => if item.1 = k then (k, v) else item
  else items ++ [(k, v)]

theorem keys_put (items : List (κ × ν)) (k : κ) (v : ν) :
    (put items k v).map (·.1) =
      if k ∈ items.map (·.1) then items.map (·.1) else items.map (·.1) ++ [k] := by
  unfold put
  split
  · rw [List.map_map]
    exact List.map_congr_left fun item _ => by dsimp; split <;> simp [*]
  · simp

/-- `d[k] = v`. -/
def set (d : Dict κ ν) (k : κ) (v : ν) : Dict κ ν where
  items := put d.items k v
  nodup := by
    rw [keys_put]
    split
    · exact d.nodup
    · exact (List.perm_append_singleton ..).nodup_iff.mpr (List.nodup_cons.mpr ⟨‹_›, d.nodup⟩)

/-- `d.update(items)`. -/
def update (d : Dict κ ν) (items : List (κ × ν)) : Dict κ ν :=
  items.foldl (fun d item => d.set item.1 item.2) d

/-- `dict(items)`. -/
def ofList (items : List (κ × ν)) : Dict κ ν := empty.update items

/-- `dict.fromkeys(keys, v)`. -/
def fromkeys (keys : List κ) (v : ν) : Dict κ ν := ofList (keys.map (·, v))

/-- `d` without the key `k`. -/
def erase (d : Dict κ ν) (k : κ) : Dict κ ν := d.filter (·.1 ≠ k)

/-- `del d[k]`. -/
def delItem (d : Dict κ ν) (k : κ) : Py (Dict κ ν) :=
  if k ∈ d then pure (d.erase k) else throw .keyError

/-- `d.pop(k)`. -/
def pop [Inhabited ν] (d : Dict κ ν) (k : κ) : Py (ν × Dict κ ν) :=
  if k ∈ d then pure (d.getD k default, d.erase k) else throw .keyError

/-- `d.pop(k, missing)`. -/
def popD (d : Dict κ ν) (k : κ) (missing : ν) : ν × Dict κ ν := (d.getD k missing, d.erase k)

/-- `d.setdefault(k, missing)`, and `d[k]` of a `defaultdict`. -/
def setdefault (d : Dict κ ν) (k : κ) (missing : ν) : ν × Dict κ ν :=
  (d.getD k missing, d.set k (d.getD k missing))

instance [Repr κ] [Repr ν] : Repr (Dict κ ν) :=
  ⟨fun d => Repr.addAppParen ("Py.Dict.ofList " ++ repr d.items)⟩

end Dict

/-! ## Counters

A key that a counter lacks has the count 0, so `c[k]` is `c.getD k 0`.
-/

namespace Counter

/-- `c.most_common()`. -/
def mostCommon (c : Dict κ Int) : List (κ × Int) := sortedBy (·.2) c.items true

/-- `c.elements()`. -/
def elements (c : Dict κ Int) : List κ := c.items.flatMap fun (k, n) => List.replicate n.toNat k

/-- `+c`. -/
def positive (c : Dict κ Int) : Dict κ Int := c.filter (0 < ·.2)

variable [DecidableEq κ]

/-- `c.update(keys)`, and with a `change` of -1 `c.subtract(keys)`. -/
def update (c : Dict κ Int) (keys : List κ) (change : Int := 1) : Dict κ Int :=
  keys.foldl (fun c k => c.set k (c.getD k 0 + change)) c

/-- `Counter(keys)`. -/
def ofList (keys : List κ) : Dict κ Int := update .empty keys

/-- The counts of `c` and `d` put together by `op`, at the keys of `c` and then those of `d`. -/
def combine (op : Int → Int → Int) (c d : Dict κ Int) : Dict κ Int :=
  .ofList ((c.keys ++ d.keys).map fun k => (k, op (c.getD k 0) (d.getD k 0)))

/-- `c + d`. -/
def add (c d : Dict κ Int) : Dict κ Int := positive (combine (· + ·) c d)

/-- `c - d`. -/
def sub (c d : Dict κ Int) : Dict κ Int := positive (combine (· - ·) c d)

/-- `c | d`. -/
def union (c d : Dict κ Int) : Dict κ Int := positive (combine max c d)

/-- `c & d`. -/
def inter (c d : Dict κ Int) : Dict κ Int := positive (combine min c d)

/-- `c <= d`. -/
abbrev Included (c d : Dict κ Int) : Prop := ∀ k ∈ c.keys ++ d.keys, c.getD k 0 ≤ d.getD k 0

/-- `c == d`. -/
abbrev Equal (c d : Dict κ Int) : Prop := ∀ k ∈ c.keys ++ d.keys, c.getD k 0 = d.getD k 0

end Counter

/-! ## `==` where dicts and sets are inside -/

/-- Python's `==` on a type. -/
class Equality (α : Type) where
  /-- `a == b`. It is `a = b` but for the order in dicts and sets. -/
  Equal : α → α → Prop
  [decEqual : DecidableRel Equal]

export Equality (Equal)
attribute [implicit_reducible, instance] Equality.decEqual

variable {α β : Type}

instance (priority := low) Equality.plain [DecidableEq α] : Equality α := ⟨Eq⟩

instance Equality.set [DecidableEq α] : Equality (Set α) := ⟨fun s t => s ⊆ t ∧ t ⊆ s⟩

instance Equality.tuple [Equality α] [Equality β] : Equality (α × β) :=
  ⟨fun p q => Equal p.1 q.1 ∧ Equal p.2 q.2⟩

instance Equality.list [Equality α] : Equality (List α) :=
  ⟨fun xs ys => xs.length = ys.length ∧ ∀ p ∈ xs.zip ys, Equal p.1 p.2⟩

instance Equality.option [Equality α] : Equality (Option α) := ⟨fun x y => Equal x.toList y.toList⟩

instance Equality.dict [DecidableEq κ] [Equality ν] : Equality (Dict κ ν) :=
  ⟨fun c d => ∀ k ∈ c.keys ++ d.keys, Equal (c.get? k) (d.get? k)⟩

/-- Two runs return equal values, or else end in the same way. -/
instance Equality.run [Equality α] : Equality (Py α) :=
  ⟨fun a b => Equal (a.run.bind Except.toOption) (b.run.bind Except.toOption) ∧
    (fun _ => ()) <$> a = (fun _ => ()) <$> b⟩

end Bowsim.Py
