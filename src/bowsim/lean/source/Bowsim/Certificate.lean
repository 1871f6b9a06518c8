import Bowsim.Spec.Similarity.Embedding

/-!
# Certificates for instances

Lean does not read the texts. Each document comes with the numbers of the keywords that Python's
occurrence predicate finds in it, and that much is trusted. The kernel checks that the matrix is the
bag-of-words matrix of those findings, a whole row at a time, as one binary numeral.
-/

namespace Bowsim.Certificate

/-- A text, and the numbers of the keywords that occur in it. -/
structure Document where
  text : String
  found : List Nat

/-- A keyword, and its number in the keyword list. -/
structure Keyword where
  text : String
  number : Nat

/-- A keyword occurs in a document if it is among those found there. -/
abbrev occurrence : def_document_keyword_occurrence :=
  ⟨Document, Keyword, fun D k => k.number ∈ D.found, fun _ _ => inferInstance⟩

/-- The first `n` documents. -/
def documentsOf (n : Nat) (documents : List Document) : Vec Document n :=
  vec n fun i => documents.getD i ⟨"", []⟩

/-- The first `l` keywords, numbered from 0. -/
def keywordsOf (l : Nat) (keywords : List String) : Vec Keyword l :=
  vec l fun r => ⟨keywords.getD r "", r⟩

/-- The matrix whose rows are binary numerals of `l` digits, column 0 on the left. -/
def matrixOf (α : Type) [Arith α] (n l : Nat) (rows : List Nat) : Mat α n l :=
  mat n l fun i r => if (rows.getD i 0).testBit (l - 1 - r) then 1 else 0

/-- The numeral with a 1 in each of these columns. -/
def numeral (l : Nat) : List Nat → Nat
  | [] => 0
  | r :: rest => (bif r.blt l then 2 ^ (l - 1 - r) else 0) ||| numeral l rest

theorem testBit_numeral {l : Nat} (found : List Nat) (r : Fin l) :
    (numeral l found).testBit (l - 1 - r) = decide (r.val ∈ found) := by
  induction found with
  | nil => simp [numeral]
  | cons k rest ih =>
    have := r.isLt
    simp only [numeral, Nat.testBit_or, ih, cond_eq_ite, Nat.blt_eq]
    split <;> grind

variable {α : Type} {n l : Nat} {documents : List Document} {keywords : List String}

/-- The rows are those of the documents, so the matrix is valid. -/
theorem valid_of_rows [Arith α] {rows : List Nat}
    (same : documents.map (numeral l ·.found) = rows) :
    ValidBOW occurrence (documentsOf n documents) (keywordsOf l keywords) (matrixOf α n l rows) := by
  intro i r
  have row : rows.getD i 0 = numeral l (documents.getD i ⟨"", []⟩).found := by
    subst same
    simp only [List.getD_eq_getElem?_getD, List.getElem?_map]
    cases documents[i.val]? <;> rfl
  simp only [matrixOf, mat_apply, row, testBit_numeral, vec_apply, decide_eq_true_eq]
  rfl

/-- No row is zero exactly when some keyword is found in each document. -/
theorem nonzeroRows_iff [OrderedField α] {E : Mat α n l} :
    NonzeroRows occurrence (documentsOf n documents) (keywordsOf l keywords) E ↔
      ∀ i : Fin n, ∃ r ∈ (documents.getD i ⟨"", []⟩).found, r < l := by
  have one_ne_zero : (1 : α) ≠ 0 := by grind
  simp only [NonzeroRows, IsNonzero, BOW, OccVal, vec_apply, documentsOf, keywordsOf]
  refine forall_congr' fun i => ⟨fun ⟨r, nonzero⟩ => ?_, fun ⟨r, found, less⟩ => ⟨⟨r, less⟩, ?_⟩⟩
  · exact ⟨r, Decidable.by_contra fun absent => nonzero (if_neg absent), r.isLt⟩
  · exact fun zero => one_ne_zero ((if_pos found).symm.trans zero)

end Bowsim.Certificate
