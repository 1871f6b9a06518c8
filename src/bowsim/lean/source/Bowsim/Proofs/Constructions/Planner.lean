import Bowsim.Proofs.Constructions.Tokens

/-!
# A planner's plan gives the table's outputs

`planByKey` makes one case of each key. If the readings of a word hold of just the words with its
key, then one case holds of an input, and that case lists one output for each of its letters.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {a b n : Nat}

/-- Inputs, each with the output that is wanted for it. -/
abbrev Table (F : FloatFormat) (a b n : Nat) := List (Mat (Fp F) a n × Mat (Fp F) b n)

variable {table : Table F a b n} {X : Mat (Fp F) a n} {Y : Mat (Fp F) b n}
  {key : List Int → List Int} {readings : List Int → List (ProbeSum (Fp F))}

/-- The tokens of a table's inputs. -/
abbrev tokensIn (table : Table F a b n) : List (List (Fp F)) := (alphabetOf (rowsOf table)).items

/-- An input, in the letters of a table. -/
abbrev wordIn (table : Table F a b n) (X : Mat (Fp F) a n) : List Int :=
  listed (spelling (tokensIn table) X)

theorem lettersOf_eq : lettersOf (alphabetOf (rowsOf table)) X = wordIn table X := List.map_map ..

theorem wordOf_eq {output} :
    wordOf (alphabetOf (rowsOf table)) ⟨tokensOf X, output⟩ = wordIn table X := List.map_map ..

theorem mem_tokensIn {token} :
    token ∈ tokensIn table ↔ ∃ row ∈ table, ∃ t, tokenAt row.1 t = token := by
  simp only [tokensIn, alphabetOf, rowsOf, List.mem_eraseDups, List.flatMap_map, List.mem_flatMap,
    tokensOf_eq, mem_listed]

theorem tokenAt_mem {row} (mem : row ∈ table) (t : Fin n) : tokenAt row.1 t ∈ tokensIn table :=
  mem_tokensIn.mpr ⟨row, mem, t, rfl⟩

theorem isLetter_wordIn {row} (mem : row ∈ table) :
    ∀ z ∈ wordIn table row.1, IsLetter (tokensIn table) z :=
  List.forall_mem_map.mpr fun t _ => isLetter_spelling (tokenAt_mem mem t)

theorem map_wordIn {row} (mem : row ∈ table) :
    (wordIn table row.1).map (listItem (tokensIn table)) = tokensOf row.1 :=
  (List.map_map ..).trans (List.map_congr_left fun t _ =>
    listItem_spelling (nodup_eraseDups _) (tokenAt_mem mem t))

theorem isAlphabet_tokensIn (finite : FiniteTable table) : IsAlphabet a (tokensIn table) :=
  ⟨nodup_eraseDups _, fun _ known => by
    obtain ⟨row, mem, t, rfl⟩ := mem_tokensIn.mp known
    exact ⟨length_tokenAt, finite_tokenAt (finite.2 row mem).1⟩⟩

theorem sizes_planByKey [NeZero n] (finite : FiniteTable table) :
    let plan := planByKey F (rowsOf table) key readings
    plan.n = n ∧ plan.dIn = a ∧ plan.dOut = b := by
  obtain _ | ⟨row, rest⟩ := table
  · simp [FiniteTable] at finite
  have first : listItem (rowsOf (row :: rest)) 0 = ⟨tokensOf row.1, tokensOf row.2⟩ := rfl
  have token {c} (X : Mat (Fp F) c n) : listItem (listed (tokenAt X)) 0 = tokenAt X 0 :=
    listItem_listed _ 0
  simp [planByKey, first, tokensOf_eq, token]

theorem exists_keys {β γ : Type} [DecidableEq β] (pairs : List (β × γ)) :
    ∃ keys : List β, keys.Nodup ∧ (∀ {k}, k ∈ keys ↔ ∃ v, v ∈ valuesAt pairs k) ∧
      groupByKey pairs = keys.map fun k => (k, valuesAt pairs k) :=
  ⟨_, nodup_eraseDups _, by simp [mem_valuesAt], groupByKey_eq pairs⟩

/-- The case of the key `k`: the readings of one of its rows, and the outputs of all. -/
structure IsCaseOf (table : Table F a b n) (key : List Int → List Int)
    (readings : List Int → List (ProbeSum (Fp F))) (k : List Int) (c : PlanCase (Fp F)) :
    Prop where
  first : ∃ row ∈ table, key (wordIn table row.1) = k ∧ c.readings = readings (wordIn table row.1)
  nodup : c.outputs.Nodup
  outputs : ∀ e, e ∈ c.outputs ↔ (∃ y ∈ e.2, y ≠ 0) ∧ ∃ row ∈ table, key (wordIn table row.1) = k ∧
    ∃ t, (spelling (tokensIn table) row.1 t, tokenAt row.2 t) = e

theorem exists_cases (table : Table F a b n) (key readings) :
    ∃ (keys : List (List Int)) (caseOf : List Int → PlanCase (Fp F)), keys.Nodup ∧
      (∀ row ∈ table, key (wordIn table row.1) ∈ keys) ∧
      (∀ k ∈ keys, IsCaseOf table key readings k (caseOf k)) ∧
      (planByKey F (rowsOf table) key readings).cases =
        (keys.map caseOf).filter fun c => (c.outputs.length : Int) > 0 := by
  simp only [planByKey]
  generalize all : (rowsOf table).map _ = pairs
  have members {k r} : r ∈ valuesAt pairs k ↔
      ∃ row ∈ table, key (wordIn table row.1) = k ∧ ⟨tokensOf row.1, tokensOf row.2⟩ = r := by
    rw [mem_valuesAt, ← all, show (rowsOf table).map _ = _ from List.map_map ..]
    simp only [List.mem_map, Function.comp_apply, wordOf_eq, Prod.mk.injEq]
  obtain ⟨_, nodup, keys, groups⟩ := exists_keys pairs
  rw [groups, List.map_map]
  generalize defined : (_ ∘ _ : List Int → PlanCase (Fp F)) = caseOf
  refine ⟨_, caseOf, nodup,
    fun row mem => keys.mpr ⟨_, members.mpr ⟨row, mem, rfl, rfl⟩⟩, fun k mem => ?_, rfl⟩
  subst defined
  obtain ⟨r, mem⟩ := keys.mp mem
  obtain ⟨row, mem, same, first⟩ := members.mp (listItem_zero_mem mem)
  refine ⟨⟨row, mem, same, by simp only [Function.comp_apply, ← first, wordOf_eq]⟩,
    nodup_eraseDups _, fun e => ?_⟩
  have entries (row : Mat (Fp F) a n × Mat (Fp F) b n) :
      e ∈ (wordOf (alphabetOf (rowsOf table)) ⟨tokensOf row.1, tokensOf row.2⟩).zip
        (tokensOf row.2) ↔
        ∃ t, (spelling (tokensIn table) row.1 t, tokenAt row.2 t) = e := by
    rw [wordOf_eq, tokensOf_eq, List.zip_map', mem_listed]
  simp only [Function.comp_apply, List.mem_eraseDups, List.mem_flatMap, List.mem_filter, members,
    decide_eq_true_eq]
  constructor
  · rintro ⟨_, ⟨row, mem, same, rfl⟩, entry, nonzero⟩
    exact ⟨nonzero, row, mem, same, (entries row).mp entry⟩
  · rintro ⟨nonzero, row, mem, same, entry⟩
    exact ⟨_, ⟨row, mem, same, rfl⟩, (entries row).mpr entry, nonzero⟩

/-- The readings can be tested, and an output depends on nothing but its token and its key. -/
structure Plannable (table : Table F a b n) (key : List Int → List Int)
    (readings : List Int → List (ProbeSum (Fp F))) : Prop where
  finite : FiniteTable table
  factors : FactorsThrough table fun X Z => key (wordIn table X) = key (wordIn table Z)
  valid : ∀ row ∈ table, ∀ r ∈ readings (wordIn table row.1), ValidReading (tokensIn table) n r

/-- X has the key of a row, as the readings tell, and each of its tokens is one of that row's, with
the same output in Y. -/
structure Covered (table : Table F a b n) (key : List Int → List Int)
    (readings : List Int → List (ProbeSum (Fp F))) (X : Mat (Fp F) a n) (Y : Mat (Fp F) b n) :
    Prop where
  tells : ∀ row ∈ table, (∀ r ∈ readings (wordIn table row.1), Holds (wordIn table X) r) ↔
    key (wordIn table row.1) = key (wordIn table X)
  like : ∃ row ∈ table, key (wordIn table row.1) = key (wordIn table X) ∧
    ∀ t, ∃ s, tokenAt row.1 s = tokenAt X t ∧ tokenAt row.2 s = tokenAt Y t

theorem Covered.finite (covered : Covered table key readings X Y) (finite : FiniteTable table) :
    FiniteEntries X ∧ FiniteEntries Y := by
  obtain ⟨row, mem, _, tokens⟩ := covered.like
  constructor <;> intro k t <;> obtain ⟨s, input, output⟩ := tokens t
  · exact finite_tokenAt (t := s) (finite.2 row mem).1 _ (input ▸ mem_listed.mpr ⟨k, rfl⟩)
  · exact finite_tokenAt (t := s) (finite.2 row mem).2 _ (output ▸ mem_listed.mpr ⟨k, rfl⟩)

variable (plannable : Plannable table key readings) (covered : Covered table key readings X Y)
include plannable covered

/-- The case of X's key lists one output for a token of X, unless that output is 0. -/
theorem IsCaseOf.sum {c} (is : IsCaseOf table key readings (key (wordIn table X)) c) (start i : Int)
    (t : Fin n) :
    addAll 0 (c.outputs.map
      (entryTerm start (wordIn table X) (spelling (tokensIn table) X t) i c)) =
      weightAt F (writtenFrom start (tokenAt Y t)) i := by
  obtain ⟨first, mem, same, asked⟩ := is.first
  have holds := asked ▸ (covered.tells first mem).mpr same
  obtain ⟨row, mem, same, tokens⟩ := covered.like
  obtain ⟨s, input, output⟩ := tokens t
  rw [spelling, ← input, ← output, ← spelling]
  have only (e) (listed : e ∈ c.outputs) (letter : spelling (tokensIn table) row.1 s = e.1) :
      e = (spelling (tokensIn table) row.1 s, tokenAt row.2 s) := by
    obtain ⟨_, other, known, alike, u, rfl⟩ := (is.outputs e).mp listed
    have equal := of_inj (N := ⟨tokensIn table, 0⟩) (tokenAt_mem known u) (tokenAt_mem mem s)
      letter.symm
    exact Prod.ext letter.symm (tokenAt_inj.mpr
      ((plannable.factors other known row mem (alike.trans same.symm) u s).resolve_left
        (absurd (tokenAt_inj.mp equal))))
  by_cases nonzero : ∃ y ∈ tokenAt row.2 s, y ≠ 0
  · exact (addAll_map_single is.nodup ((is.outputs (_, _)).mpr ⟨nonzero, row, mem, same, s, rfl⟩)
      fun e listed other => if_neg fun fires => other (only e listed fires.1)).trans
      (if_pos ⟨rfl, holds⟩)
  refine (addAll_map_zeros fun e listed => if_neg fun fires => nonzero ?_).trans
    (weightAt_induction (0 = ·) rfl fun e written => ?_)
  · simpa only [only e listed fires.1] using ((is.outputs e).mp listed).1
  · obtain ⟨k, _, rfl⟩ := mem_writtenFrom.mp written
    exact (Decidable.of_not_not fun ne => nonzero ⟨_, List.getElem_mem _, ne⟩).symm

theorem planOutput_planByKey (i : Int) (t : Fin n) :
    let plan := planByKey F (rowsOf table) key readings
    planOutput plan (wordIn table X) (spelling (tokensIn table) X t) i =
      weightAt F (writtenFrom plan.dIn (tokenAt Y t)) i := by
  intro plan
  obtain ⟨keys, caseOf, nodup, all, each, (cases : plan.cases = _)⟩ :=
    exists_cases table key readings
  have unfiltered (g : PlanCase (Fp F) → Int × List (Fp F) → Fp F) (l : List (PlanCase (Fp F))) :
      (l.filter fun c => (c.outputs.length : Int) > 0).flatMap (fun c => c.outputs.map (g c)) =
        l.flatMap fun c => c.outputs.map (g c) := by
    induction l with
    | nil => rfl
    | cons c l ih =>
      rw [List.filter_cons, List.flatMap_cons, ← ih]
      cases empty : c.outputs <;> simp [empty]
  obtain ⟨row, mem, same, _⟩ := covered.like
  have own := same ▸ all row mem
  rw [planOutput, cases, unfiltered, List.flatMap_map, addAll_flatMap_single nodup own ?_]
  · exact (each _ own).sum plannable covered ..
  intro k mem other
  obtain ⟨first, known, rfl, asked⟩ := (each k mem).first
  exact List.forall_mem_map.mpr fun _ _ => if_neg fun fires =>
    other ((covered.tells first known).mp (asked ▸ fires.2))

variable [NeZero n]

theorem accepts_planByKey :
    Accepts (planByKey F (rowsOf table) key readings) (embedded X)
      (spelling (tokensIn table) X) := by
  have ⟨length, dIn, dOut⟩ := sizes_planByKey (key := key) (readings := readings) plannable.finite
  have ⟨input, output⟩ := covered.finite plannable.finite
  refine ⟨length, by omega, finite_embedded input, fun i t _ => embedded_of_le (by omega) t,
    dIn ▸ (isAlphabet_tokensIn plannable.finite).spells X, fun c kept => ?_, fun i t => ?_⟩
  · obtain ⟨keys, caseOf, _, _, each, cases⟩ := exists_cases table key readings
    obtain ⟨k, mem, rfl⟩ := List.mem_map.mp (List.mem_filter.mp (cases ▸ kept)).1
    obtain ⟨first, known, _, asked⟩ := (each k mem).first
    refine ⟨asked ▸ plannable.valid first known, fun e listed => ?_⟩
    obtain ⟨_, row, known, _, t, rfl⟩ := ((each k mem).outputs e).mp listed
    exact ⟨isLetter_spelling (tokenAt_mem known t), by rw [dOut, length_tokenAt],
      finite_tokenAt (plannable.finite.2 row known).2⟩
  · rw [planOutput_planByKey plannable covered]
    exact (finiteList_writtenFrom (finite_tokenAt output)).weightAt i

/-- Any builder's weights for the plan are finite, and send X to Y. -/
theorem apply_planByKey (condition : F.Condition1) {build} (builder : IsBuilder (F := F) build)
    {d m r : Nat} (room : HasRoom (build (planByKey F (rowsOf table) key readings)) d m r) :
    let f := denseTransformer F (build (planByKey F (rowsOf table) key readings)) a d m r b
    FiniteWeights f ∧ f.apply X = Y := by
  have ⟨_, dIn, dOut⟩ := sizes_planByKey (key := key) (readings := readings) plannable.finite
  obtain ⟨_, S, runs, outputs⟩ := builder (accepts_planByKey plannable covered) room.1
  refine ⟨runs.finiteWeights condition,
    runs.apply condition (covered.finite plannable.finite).1 room.2 (by omega) fun k t => ?_⟩
  rw [outputs _ t (by omega) (by omega), planOutput_planByKey plannable covered, dIn,
    weightAt_tokenAt]

end Bowsim.Constructions
