import Bowsim.Spec.Floats.Network

/-!
# Matching tokens stay matched

Tokens meet only in attention, and there only in a sum or a maximum over all positions. So take any
relation between the positions of two sequences that those two folds cannot see. If related tokens
are equal before a transformer, they are equal after it. Theorems 2, 4 and 5, and permutation
equivariance in exact arithmetic, are this for four relations. No law of arithmetic is used here.
-/

namespace Bowsim

variable {α : Type} {dIn d h m r dOut n : Nat} {R : Fin n → Fin n → Prop}

/-- `x` at `s` is `y` at `t`, whenever `R` relates `s` to `t`. -/
def Match (R : Fin n → Fin n → Prop) (x y : Vec α n) : Prop := ∀ s t, R s t → x s = y t

/-- Token `s` of `X` is token `t` of `Y`, whenever `R` relates `s` to `t`. -/
def TokensMatch (R : Fin n → Fin n → Prop) (X Y : Mat α d n) : Prop := ∀ i, Match R (X i) (Y i)

variable [Arith α]

variable (α) in
/-- Sequences that match along `R` have one sum and one maximum. -/
structure FoldsIgnore (R : Fin n → Fin n → Prop) : Prop where
  total_eq {x y : Vec α n} : Match R x y → total n x = total n y
  largest_eq {x y : Vec α n} : Match R x y → largest n x = largest n y

/-- A relation that holds between each position and itself matches only equal sequences. -/
theorem foldsIgnore_of_refl (refl : ∀ t, R t t) : FoldsIgnore α R where
  total_eq same := congrArg _ (funext fun t => same t t (refl t))
  largest_eq same := congrArg _ (funext fun t => same t t (refl t))

theorem tokensMatch_iff_columns {X Y : Mat α d n} :
    TokensMatch R X Y ↔ ∀ s t, R s t → column X s = column Y t :=
  ⟨fun same s t related => funext fun i => same i s t related,
    fun same i s t related => congrFun (same s t related) i⟩

theorem Match.stableSoftmax [HasExp α] {x y : Vec α n} (same : Match R x y)
    (folds : FoldsIgnore α R) : Match R (stableSoftmax x) (stableSoftmax y) := by
  have weights : Match R (fun s => exp (x s - largest n x)) fun t => exp (y t - largest n y) :=
    fun s t related => by simp only [same s t related, folds.largest_eq same]
  intro s t related
  simp only [Bowsim.stableSoftmax, softmax, vec_apply, weights s t related, folds.total_eq weights]

namespace TokensMatch
variable {X Y : Mat α d n}

/-! ## Layers that treat each token alone -/

theorem matMul (same : TokensMatch R X Y) (W : Mat α m d) :
    TokensMatch R (matMul W X) (matMul W Y) := fun i s t related =>
  congrArg (dot (W i)) (tokensMatch_iff_columns.mp same s t related)

theorem affine (same : TokensMatch R X Y) (W : Mat α m d) (b : Vec α m) :
    TokensMatch R (affine W b X) (affine W b Y) := fun i s t related =>
  congrArg (· + b i) (same.matMul W i s t related)

theorem feedForward (same : TokensMatch R X Y) (layer : FeedForwardData α d r) :
    TokensMatch R (layer.apply X) (layer.apply Y) := by
  have hidden : TokensMatch R (mat r n fun j t => relu (Bowsim.affine layer.W1 layer.b1 X j t))
      (mat r n fun j t => relu (Bowsim.affine layer.W1 layer.b1 Y j t)) :=
    fun j s t related => congrArg relu (same.affine _ _ j s t related)
  intro i s t related
  simp only [FeedForwardData.apply, matAdd, mat_apply, same i s t related,
    hidden.affine layer.W2 layer.b2 i s t related]

/-! ## Attention -/

variable [HasExp α]

/-- V ⊗ σ(Kᵀ ⊗ Q), the one place where tokens meet. -/
theorem attend {K Q V K' Q' V' : Mat α m n} (folds : FoldsIgnore α R) (keys : TokensMatch R K K')
    (queries : TokensMatch R Q Q') (values : TokensMatch R V V') :
    TokensMatch R (Bowsim.matMul V (columnSoftmax (Bowsim.matMul (transpose K) Q)))
      (Bowsim.matMul V' (columnSoftmax (Bowsim.matMul (transpose K') Q'))) := by
  intro i s t related
  rw [tokensMatch_iff_columns] at keys queries
  have scores : Match R (fun u => dot (column K u) (column Q s))
      fun v => dot (column K' v) (column Q' t) :=
    fun u v uv => by simp only [keys u v uv, queries s t related]
  exact folds.total_eq fun u v uv =>
    congr (congrArg HMul.hMul (values i u v uv)) (scores.stableSoftmax folds u v uv)

theorem head (same : TokensMatch R X Y) (folds : FoldsIgnore α R) (head : HeadData α d m) :
    TokensMatch R (head.apply X) (head.apply Y) :=
  (attend folds (same.matMul head.WK) (same.matMul head.WQ) (same.matMul head.WV)).matMul head.WO

theorem selfAttention (same : TokensMatch R X Y) (folds : FoldsIgnore α R)
    (layer : SelfAttentionData α d h m) : TokensMatch R (layer.apply X) (layer.apply Y) := by
  intro i s t related
  have heads (k : Fin h) := same.head folds (layer.heads k) i s t related
  simp only [SelfAttentionData.apply, mat_apply, vec_apply, same i s t related, heads]

theorem blocks (same : TokensMatch R X Y) (folds : FoldsIgnore α R)
    (blocks : List (BlockData α d h m r)) :
    TokensMatch R (blocks.foldl (fun Z block => block.apply Z) X)
      (blocks.foldl (fun Z block => block.apply Z) Y) := by
  induction blocks generalizing X Y with
  | nil => exact same
  | cons block rest ih =>
    exact ih ((same.selfAttention folds block.attention).feedForward block.feedForward)

/-- Tokens that match before a transformer match after it. -/
theorem transformer {X Y : Mat α dIn n} (same : TokensMatch R X Y) (folds : FoldsIgnore α R)
    (f : FloatTransformerData α dIn d h m r dOut) : TokensMatch R (f.apply X) (f.apply Y) :=
  ((same.affine f.W_in f.bIn).blocks folds f.blocks).affine f.W_out f.bOut

end TokensMatch
end Bowsim
