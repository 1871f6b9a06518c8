import Bowsim.Py

/-!
# The rules of total correctness

`Wp run Q E` is the weakest precondition: the run ends, with a result that satisfies `Q` or an
exception that satisfies `E`. There is a rule for each form that a `do` block is made of.
-/

namespace Bowsim.Py

variable {α β σ : Type} {Q : α → Prop} {E : PyError → Prop}

/-- The run ends: it returns a result that satisfies `Q`, or raises one that satisfies `E`. -/
def Wp (run : Py α) (Q : α → Prop) (E : PyError → Prop) : Prop :=
  match run.run with
  | some (.ok result) => Q result
  | some (.error error) => E error
  | none => False

/-- No exception is allowed. -/
def Never (_ : PyError) : Prop := False

/-- A goal, with what it asks and the place in the Python that asks it. -/
def Obligation (_kind : String) (_line : Nat) (_text : String) (goal : Prop) : Prop := goal

@[elab_as_elim] theorem outcomes {motive : Py α → Prop} (returns : ∀ a, motive (pure a))
    (raises : ∀ e, motive (throw e)) (diverges : motive diverge) : ∀ run, motive run
  | some (.ok a) => returns a
  | some (.error e) => raises e
  | none => diverges

/-! ## Straight-line code -/

theorem wp_pure {a : α} : Wp (pure a) Q E ↔ Q a := .rfl
theorem wp_throw {e : PyError} : Wp (throw e) Q E ↔ E e := .rfl
theorem wp_diverge : Wp diverge Q E ↔ False := .rfl

theorem wp_bind {x : Py β} {f : β → Py α} :
    Wp (x >>= f) Q E ↔ Wp x (fun b => Wp (f b) Q E) E := by
  induction x using outcomes <;> exact .rfl

theorem wp_map {x : Py β} {f : β → α} : Wp (f <$> x) Q E ↔ Wp x (fun b => Q (f b)) E := by
  induction x using outcomes <;> exact .rfl

theorem wp_tryCatch {x : Py α} {handler : PyError → Py α} :
    Wp (tryCatch x handler) Q E ↔ Wp x Q fun e => Wp (handler e) Q E := by
  induction x using outcomes <;> exact .rfl

theorem wp_guard {c : Prop} [Decidable c] {x : Py α} {e : PyError} :
    Wp (if c then x else throw e) Q Never ↔ c ∧ Wp x Q Never := by
  split <;> simp [*, wp_throw, Never]

theorem guarded {c rest : Prop} (safe : c) (next : c → rest) : c ∧ rest := ⟨safe, next safe⟩

theorem wp_ite {c : Prop} [Decidable c] {x y : Py α} :
    Wp (if c then x else y) Q E ↔ (c → Wp x Q E) ∧ (¬c → Wp y Q E) := by
  split <;> simp [*]

theorem wp_dite {c : Prop} [Decidable c] {x : c → Py α} {y : ¬c → Py α} :
    Wp (dite c x y) Q E ↔ (∀ h, Wp (x h) Q E) ∧ ∀ h, Wp (y h) Q E := by
  split <;> simp [*]

theorem andM_eq {x y : Py Bool} : (x <&&> y) = x >>= fun b => if b then y else pure false :=
  bind_congr fun b => by cases b <;> rfl

theorem orM_eq {x y : Py Bool} : (x <||> y) = x >>= fun b => if b then pure true else y :=
  bind_congr fun b => by cases b <;> rfl

theorem wp_andM {x y : Py Bool} {Q : Bool → Prop} :
    Wp (x <&&> y) Q E ↔ Wp x (fun b => Wp (if b then y else pure false) Q E) E := by
  rw [andM_eq, wp_bind]

theorem wp_orM {x y : Py Bool} {Q : Bool → Prop} :
    Wp (x <||> y) Q E ↔ Wp x (fun b => Wp (if b then pure true else y) Q E) E := by
  rw [orM_eq, wp_bind]

theorem Wp.mono {run : Py α} {P : α → Prop} (h : Wp run P E) (weaker : ∀ a, P a → Q a) :
    Wp run Q E := by
  induction run using outcomes
  · exact weaker _ h
  all_goals exact h

theorem ensures_iff {run : Py α} : Ensures run Q ↔ Wp run Q Never := by
  refine ⟨fun ⟨_, returned, h⟩ => returned ▸ h, fun h => ?_⟩
  induction run using outcomes
  · exact ⟨_, rfl, h⟩
  all_goals exact h.elim

theorem returns_iff {run : Py α} : Returns run ↔ Wp run (fun _ => True) Never := by
  simp [← ensures_iff, Ensures, Returns]

theorem eq_pure_iff {run : Py α} {a : α} : run = pure a ↔ Wp run (· = a) Never := by
  simp [← ensures_iff, Ensures]

theorem holds_iff {run : Py Bool} : Holds run ↔ Wp run (· = true) Never := eq_pure_iff

/-! ## Calls

A run that is not looked into is known by whether it `Returns`, and by its `value`.
-/

/-- If the run returns, it returns `a`. -/
def Gives (run : Py α) (a : α) : Prop := ∀ b, run = pure b → b = a

theorem Gives.of_wp {run : Py α} {a : α} (h : Gives run a) (wp : Wp run Q Never) : Q a := by
  obtain ⟨b, returned, holds⟩ := ensures_iff.mpr wp
  exact h b returned ▸ holds

theorem Gives.intro {run : Py α} {a : α} (h : ∀ Q, Wp run Q Never → Q a) : Gives run a :=
  fun _ returned => (h _ (eq_pure_iff.mp returned)).symm

theorem wp_call {run : Py α} {a : α} (h : Gives run a) : Wp run Q Never ↔ Returns run ∧ Q a :=
  ⟨fun wp => ⟨returns_iff.mpr (wp.mono fun _ _ => trivial), h.of_wp wp⟩,
    fun ⟨⟨b, returned⟩, holds⟩ => ensures_iff.mp ⟨b, returned, h b returned ▸ holds⟩⟩

theorem Wp.of_call {run : Py α} {a : α} (h : Gives run a) (returns : Returns run)
    (next : Returns run → Q a) : Wp run Q E := by
  obtain ⟨b, rfl⟩ := returns
  exact h b rfl ▸ next ⟨b, rfl⟩

theorem Wp.of_contract {run : Py α} {P : α → Prop} (contract : Ensures run P)
    (next : ∀ result, run = pure result → P result → Q result) : Wp run Q E := by
  obtain ⟨result, rfl, holds⟩ := contract
  exact next result rfl holds

theorem gives_value [Inhabited α] {run : Py α} : Gives run (value run) := by
  rintro b rfl; rfl

theorem gives_pure {a : α} : Gives (pure a) a := .intro fun _ h => h

theorem gives_throw [Inhabited α] {e : PyError} : Gives (throw e : Py α) default :=
  .intro fun _ h => h.elim

theorem gives_bind {x : Py β} {f : β → Py α} {b : β} {a : α} (first : Gives x b)
    (second : Gives (f b) a) : Gives (x >>= f) a :=
  .intro fun _ h => second.of_wp (first.of_wp (wp_bind.mp h))

theorem gives_map {x : Py β} {f : β → α} {b : β} (h : Gives x b) : Gives (f <$> x) (f b) :=
  .intro fun _ wp => h.of_wp (wp_map.mp wp)

theorem gives_guard {c : Prop} [Decidable c] {x : Py α} {e : PyError} {a : α} (h : Gives x a) :
    Gives (if c then x else throw e) a :=
  .intro fun _ wp => h.of_wp (wp_guard.mp wp).2

theorem gives_ite {c : Prop} [Decidable c] {x y : Py α} {a b : α} (yes : Gives x a)
    (no : Gives y b) : Gives (if c then x else y) (if c then a else b) := by
  split <;> assumption

theorem gives_andM {x y : Py Bool} {a b : Bool} (left : Gives x a) (right : Gives y b) :
    Gives (x <&&> y) (a && b) :=
  andM_eq ▸ gives_bind left (by cases a; exact gives_pure; exact right)

theorem gives_orM {x y : Py Bool} {a b : Bool} (left : Gives x a) (right : Gives y b) :
    Gives (x <||> y) (a || b) :=
  orM_eq ▸ gives_bind left (by cases a; exact right; exact gives_pure)

/-- What one step of a recursive definition says of a call. -/
theorem unfolding [Inhabited α] {run body : Py α} (h : run = body) :
    (Wp body (fun _ => True) Never → Returns run) ∧
      (Returns run → Wp body (value run = ·) Never) := by
  subst h
  exact ⟨returns_iff.mpr, fun returns => (wp_call gives_value).mpr ⟨returns, rfl⟩⟩

/-! ## Comprehensions -/

section
variable {xs : List β} {f : β → Py α} {test : β → Py Bool} {p : β → Bool}

theorem gives_mapM {g : β → α} (h : ∀ x, Gives (f x) (g x)) : Gives (xs.mapM f) (xs.map g) := by
  induction xs with
  | nil => exact gives_pure
  | cons x xs ih =>
    rw [List.mapM_cons]
    exact gives_bind (h x) (gives_bind ih gives_pure)

private theorem filterM_cons {x : β} : (x :: xs).filterM test = (do
    let keep ← test x
    let rest ← xs.filterM test
    pure (if keep then x :: rest else rest)) := by
  have onto (xs kept : List β) :
      List.filterAuxM test xs kept = (· ++ kept) <$> List.filterAuxM test xs [] := by
    induction xs generalizing kept with
    | nil => simp [List.filterAuxM]
    | cons y ys ih =>
      simp only [List.filterAuxM, map_bind]
      refine bind_congr fun keep => ?_
      rw [ih, ih (bif keep then _ else _)]
      cases keep <;> simp
  simp only [List.filterM, List.filterAuxM, bind_assoc]
  refine bind_congr fun keep => ?_
  rw [onto]
  cases keep <;> simp

theorem gives_filterM (h : ∀ x, Gives (test x) (p x)) : Gives (xs.filterM test) (xs.filter p) := by
  induction xs with
  | nil => exact gives_pure
  | cons x xs ih =>
    rw [filterM_cons, List.filter_cons]
    exact gives_bind (h x) (gives_bind ih gives_pure)

theorem gives_allM (h : ∀ x, Gives (test x) (p x)) : Gives (xs.allM test) (xs.all p) := by
  induction xs with
  | nil => exact gives_pure
  | cons x xs ih =>
    refine gives_bind (h x) ?_
    rw [List.all_cons]
    cases p x
    · exact gives_pure
    · exact ih

theorem gives_anyM (h : ∀ x, Gives (test x) (p x)) : Gives (xs.anyM test) (xs.any p) := by
  induction xs with
  | nil => exact gives_pure
  | cons x xs ih =>
    refine gives_bind (h x) ?_
    rw [List.any_cons]
    cases p x
    · exact ih
    · exact gives_pure

theorem gives_foldlM {step : α → β → Py α} {g : α → β → α} {start : α}
    (h : ∀ a x, Gives (step a x) (g a x)) : Gives (xs.foldlM step start) (xs.foldl g start) := by
  induction xs generalizing start with
  | nil => exact gives_pure
  | cons x xs ih => exact gives_bind (h start x) ih

private theorem returns_bind {x : Py β} {f : β → Py α} (first : Wp x (fun _ => True) Never)
    (second : ∀ b, Returns (f b)) : Returns (x >>= f) :=
  returns_iff.mpr (wp_bind.mpr (first.mono fun b _ => returns_iff.mp (second b)))

theorem returns_mapM : Returns (xs.mapM f) ↔ ∀ x ∈ xs, Wp (f x) (fun _ => True) Never := by
  induction xs with
  | nil => exact ⟨nofun, fun _ => ⟨_, rfl⟩⟩
  | cons x xs ih =>
    rw [List.mapM_cons, List.forall_mem_cons, ← ih]
    simp only [returns_iff, wp_bind, wp_pure]
    induction f x using outcomes <;> simp [wp_pure, wp_throw, wp_diverge, Never]

theorem returns_filterM (h : ∀ x ∈ xs, Wp (test x) (fun _ => True) Never) :
    Returns (xs.filterM test) := by
  induction xs with
  | nil => exact ⟨_, rfl⟩
  | cons x xs ih =>
    rw [List.forall_mem_cons] at h
    rw [filterM_cons]
    exact returns_bind h.1 fun b =>
      returns_bind (returns_iff.mp (ih h.2)) fun _ => ⟨_, rfl⟩

theorem returns_allM (h : ∀ x ∈ xs, Wp (test x) (fun _ => True) Never) :
    Returns (xs.allM test) := by
  induction xs with
  | nil => exact ⟨_, rfl⟩
  | cons x xs ih =>
    rw [List.forall_mem_cons] at h
    exact returns_bind h.1 fun | true => ih h.2 | false => ⟨_, rfl⟩

theorem returns_anyM (h : ∀ x ∈ xs, Wp (test x) (fun _ => True) Never) :
    Returns (xs.anyM test) := by
  induction xs with
  | nil => exact ⟨_, rfl⟩
  | cons x xs ih =>
    rw [List.forall_mem_cons] at h
    exact returns_bind h.1 fun | false => ih h.2 | true => ⟨_, rfl⟩

theorem returns_foldlM {step : α → β → Py α} {start : α}
    (h : ∀ x ∈ xs, ∀ a, Wp (step a x) (fun _ => True) Never) : Returns (xs.foldlM step start) := by
  induction xs generalizing start with
  | nil => exact ⟨_, rfl⟩
  | cons x xs ih =>
    rw [List.forall_mem_cons] at h
    exact returns_bind (h.1 start) fun _ => ih h.2

theorem ite_yield {c : Prop} [Decidable c] {x y : ForInStep σ} {a b : σ} (yes : x = .yield a)
    (no : y = .yield b) : (if c then x else y) = .yield (if c then a else b) := by
  split <;> assumption

/-- A `for` loop that is never left early is a fold. -/
theorem gives_forIn {body : β → σ → Py (ForInStep σ)} {start : σ} (step : β → σ → ForInStep σ)
    (g : σ → β → σ) (h : ∀ x s, Gives (body x s) (step x s)) (goes : ∀ x s, step x s = .yield (g s x)) :
    Gives (forIn xs start body) (xs.foldl g start) := by
  induction xs generalizing start with
  | nil => exact gives_pure
  | cons x xs ih =>
    rw [List.forIn_cons]
    exact gives_bind (goes x start ▸ h x start) ih

theorem returns_forIn {body : β → σ → Py (ForInStep σ)} {start : σ}
    (h : ∀ x ∈ xs, ∀ s, Wp (body x s) (fun _ => True) Never) : Returns (forIn xs start body) := by
  induction xs generalizing start with
  | nil => exact ⟨_, rfl⟩
  | cons x xs ih =>
    rw [List.forall_mem_cons] at h
    rw [List.forIn_cons]
    exact returns_bind (h.1 start) fun | .done _ => ⟨_, rfl⟩ | .yield _ => ih h.2

/-- The run returns, though the condition that is enough for that may fail. -/
@[irreducible] def ReturnsAnyway (run : Py α) : Prop := Returns run

theorem returns_of_enough {run : Py α} {enough : Prop} (h : enough → Returns run) :
    Returns run ↔ enough ∨ ReturnsAnyway run := by
  rw [ReturnsAnyway]
  exact ⟨.inr, (·.elim h id)⟩

theorem wp_allM {Q : Bool → Prop} (h : ¬Q false) :
    Wp (xs.allM test) Q Never ↔ (∀ x ∈ xs, Wp (test x) (· = true) Never) ∧ Q true := by
  induction xs with
  | nil => exact ⟨(⟨nofun, ·⟩), (·.2)⟩
  | cons x xs ih =>
    rw [List.allM, wp_bind, List.forall_mem_cons]
    induction test x using outcomes with
    | returns b => cases b <;> simp [wp_pure, h, ih]
    | _ => simp [wp_throw, wp_diverge, Never]

end

/-! ## Loops

A `break` or a `return` goes straight to what follows the loop, so an invariant says nothing of it.
-/

/-- What must hold after a round: `again` if the loop goes on, and `after` if it is left. -/
def Round (again after : σ → Prop) : ForInStep σ → Prop
  | .yield state => again state
  | .done state => after state

section
variable {Q : σ → Prop} {start : σ}

theorem wp_while {start : σ} {body : Unit → σ → Py (ForInStep σ)} {l : Lean.Loop} (inv : σ → Prop)
    (lower : σ → σ → Prop) (measure : σ → Int) (first : inv start)
    (round : ∀ s, inv s → Wp (body () s) (Round (fun t => inv t ∧ lower s t) Q) E)
    (falls : ∀ s t, lower s t → 0 ≤ measure s ∧ measure t < measure s) :
    Wp (forIn l start body) Q E := by
  change Wp (loop _ _) Q E
  rw [loop, wp_bind]
  refine (round start first).mono fun
    | .done _, h => h
    | .yield next, ⟨kept, less⟩ => ?_
  have := falls _ _ less
  exact wp_while (l := l) inv lower measure kept round falls
termination_by (measure start + 1).toNat
decreasing_by omega

/-- A loop over a list, with an invariant of the items that are done. -/
theorem wp_for {xs : List α} {body : α → σ → Py (ForInStep σ)} (inv : List α → σ → Prop)
    (first : inv [] start)
    (round : ∀ done x rest s, xs = done ++ x :: rest → inv done s →
      Wp (body x s) (Round (inv (done ++ [x])) Q) E)
    (last : ∀ s, inv xs s → Q s) : Wp (forIn xs start body) Q E := by
  suffices ∀ rest done s, xs = done ++ rest → inv done s → Wp (forIn rest s body) Q E from
    this xs [] start rfl first
  intro rest
  induction rest with
  | nil => exact fun done s all holds => last s (by simpa [all] using holds)
  | cons x rest ih =>
    intro done s parts holds
    rw [List.forIn_cons, wp_bind]
    exact (round done x rest s parts holds).mono fun
      | .done _, h => h
      | .yield next, h => ih _ next (by simp [parts]) h

private theorem wp_counted {xs : List α} {body : α → σ → Py (ForInStep σ)} (inv : Nat → σ → Prop)
    (first : inv 0 start)
    (round : ∀ k (h : k < xs.length) s, inv k s → Wp (body xs[k] s) (Round (inv (k + 1)) Q) E)
    (last : ∀ s, inv xs.length s → Q s) : Wp (forIn xs start body) Q E := by
  refine wp_for (fun done => inv done.length) first (fun done x rest s parts holds => ?_) last
  subst parts
  simpa using round done.length (by simp) s holds

theorem wp_range {a b : Int} {body : Int → σ → Py (ForInStep σ)} (inv : Int → σ → Prop)
    (first : inv a start)
    (round : ∀ i s, a ≤ i ∧ i < b → inv i s → Wp (body i s) (Round (inv (i + 1)) Q) E)
    (last : ∀ i s, a ≤ b ∧ i = b ∨ b < a ∧ i = a → inv i s → Q s) :
    Wp (forIn (intRange a b) start body) Q E := by
  refine wp_counted (fun k => inv (a + k)) (by simpa) (fun k h s holds => ?_) fun s => last _ s ?_
  · simp only [intRange, List.length_map, List.length_range] at h
    simpa [intRange, Int.add_assoc] using round (a + k) s (by omega) holds
  · simp only [intRange, List.length_map, List.length_range]
    omega

theorem wp_reversed {a b : Int} {body : Int → σ → Py (ForInStep σ)} (inv : Int → σ → Prop)
    (first : inv (b - 1) start)
    (round : ∀ i s, a ≤ i ∧ i < b → inv i s → Wp (body i s) (Round (inv (i - 1)) Q) E)
    (last : ∀ i s, a ≤ b ∧ i = a - 1 ∨ b < a ∧ i = b - 1 → inv i s → Q s) :
    Wp (forIn (intRange a b).reverse start body) Q E := by
  refine wp_counted (fun k => inv (b - 1 - k)) (by simpa) (fun k h s holds => ?_)
    fun s => last _ s ?_
  · have : k < (b - a).toNat := by simpa [intRange] using h
    have item : (intRange a b).reverse[k] = b - 1 - k := by
      simp only [intRange, List.getElem_reverse, List.getElem_map, List.getElem_range,
        List.length_map, List.length_range]
      omega
    rw [item, show b - 1 - (k + 1 : Nat) = b - 1 - k - 1 by omega]
    exact round _ s (by omega) holds
  · simp only [intRange, List.length_reverse, List.length_map, List.length_range]
    omega

/-- `i` has not passed the end of `range(_, stop, step)`. -/
abbrev Before (stop step i : Int) : Prop := 0 < step ∧ i < stop ∨ step < 0 ∧ stop < i

private theorem lt_length_intRangeBy {a b step : Int} (k : Nat) :
    k < (intRangeBy a b step).length ↔ Before b step (a + k * step) := by
  have key {d c : Int} (h : 0 < c) : k < (-d.fdiv c).toNat ↔ d < -(k * c) := by
    rw [Int.fdiv_eq_ediv_of_nonneg _ (by omega), ← Int.neg_mul, ← Int.ediv_lt_iff_lt_mul h]
    omega
  simp only [intRangeBy, List.length_map, List.length_range, Before]
  rcases Int.lt_trichotomy step 0 with h | rfl | h
  · rw [← Int.neg_fdiv_neg, key (by omega), Int.mul_neg]
    omega
  · simp
  · rw [key h]
    omega

theorem wp_rangeBy {a b step : Int} {body : Int → σ → Py (ForInStep σ)} (inv : Int → σ → Prop)
    (first : inv a start)
    (round : ∀ i s, Before b step i ∧ ¬Before a step i ∧ (i - a) % step = 0 → inv i s →
      Wp (body i s) (Round (inv (i + step)) Q) E)
    (last : ∀ i s, ¬Before b step i ∧ ¬Before a step i ∧ (i - a) % step = 0 ∧
      (i = a ∨ Before b step (i - step)) → inv i s → Q s) :
    Wp (forIn (intRangeBy a b step) start body) Q E := by
  have onward (k : Nat) : ¬Before a step (a + k * step) ∧ (a + k * step - a) % step = 0 := by
    have := @Int.mul_nonneg k step
    have := @Int.mul_nonpos_of_nonneg_of_nonpos k step
    exact ⟨by omega, by simp [show a + k * step - a = k * step by omega]⟩
  refine wp_counted (fun k => inv (a + k * step)) (by simpa) (fun k h s holds => ?_)
    fun s => last _ s ⟨by simp [← lt_length_intRangeBy], (onward _).1, (onward _).2, ?_⟩
  · simpa [intRangeBy, Int.add_assoc, Int.add_mul] using
      round _ s ⟨(lt_length_intRangeBy k).mp h, onward k⟩ holds
  · rcases length : (intRangeBy a b step).length with _ | k
    · simp
    · right
      simpa [Int.add_mul, ← Int.add_assoc] using (@lt_length_intRangeBy a b step k).mp (by omega)

theorem wp_enumerate [Inhabited α] {xs : List α} {a : Int}
    {body : Int × α → σ → Py (ForInStep σ)} (inv : Int → σ → Prop) (first : inv a start)
    (round : ∀ i s, a ≤ i ∧ i < a + xs.length → inv i s →
      Wp (body (i, listItem xs (i - a)) s) (Round (inv (i + 1)) Q) E)
    (last : ∀ s, inv (a + xs.length) s → Q s) : Wp (forIn (enumerate xs a) start body) Q E := by
  have length : (enumerate xs a).length = xs.length := by simp [enumerate, intRange]; omega
  refine wp_counted (fun k => inv (a + k)) (by simpa) (fun k h s holds => ?_) (length ▸ last)
  have item : listItem xs (a + k - a) = xs[k] := by
    simp [listItem, listPlace, show a + k - a = k by omega, show ¬(k : Int) < 0 by omega,
      length ▸ h]
  simpa [enumerate, intRange, Int.add_assoc, item] using round (a + k) s (by omega) holds

end

/-! ## Induction -/

theorem lowered {m k j : Int} (same : m = k) (h : 0 ≤ m ∧ j < m) : 0 ≤ k ∧ j < k := same ▸ h

theorem by_measure {motive : Int → Prop}
    (step : ∀ k, (∀ j, 0 ≤ k ∧ j < k → motive j) → motive k) (k : Int) : motive k :=
  step k fun j _ => by_measure step j
termination_by (k + 1).toNat
decreasing_by omega

end Bowsim.Py
