import Bowsim.Lemmas.Strings

/-!
# Lemmas on searching, stripping and splitting a string
-/

namespace Bowsim.Lemmas

open Py

variable {s t c d : String} {a b i k : Int} {among : Option String}

/-! ## Searching -/

theorem contains_iff : Str.Contains s t ↔ ∃ before after, s = before ++ t ++ after := by
  refine ⟨fun ⟨a, b, h⟩ => ⟨.ofList a, .ofList b, ?_⟩, fun ⟨a, b, h⟩ => ⟨a.toList, b.toList, ?_⟩⟩
  · simp [← String.toList_inj, ← h]
  · simp [h]

@[simp] theorem contains_char (h : c.length = 1) : Str.Contains s c ↔ c ∈ chars s := by
  obtain ⟨char, rfl⟩ := eq_singleton h
  have : [char] <:+: s.toList ↔ char ∈ s.toList :=
    ⟨(·.mem (by simp)), fun h => let ⟨a, b, e⟩ := List.append_of_mem h; ⟨a, b, by simp [e]⟩⟩
  simp [Str.Contains, chars, this, ← String.toList_inj]

grind_pattern contains_char => Str.Contains s c

@[simp, grind .] theorem contains_self : Str.Contains s s := List.infix_refl _

@[simp] theorem contains_append (h : Str.Contains s c ∨ Str.Contains t c) : Str.Contains (s ++ t) c := by
  simp only [Str.Contains, String.toList_append] at *
  exact h.elim List.infix_append_of_infix_left List.infix_append_of_infix_right

grind_pattern contains_append => Str.Contains (s ++ t) c

@[grind →] theorem length_of_contains (h : Str.Contains s t) : t.length ≤ s.length := h.length_le

@[grind =] theorem startswith_iff : Str.startswith s t ↔ s = t ++ Str.sliceFrom s t.length := by
  rw [Str.startswith, List.isPrefixOf_iff_prefix, List.prefix_iff_eq_append, eq_comm,
    ← String.toList_inj]
  simp [Str.sliceFrom, listFrom, listPlace_of_nonneg]

@[grind =] theorem endswith_iff : Str.endswith s t ↔ s = Str.slice s 0 (s.length - t.length) ++ t := by
  refine ⟨fun h => ?_, fun h => ?_⟩
  case refine_2 => generalize Str.slice .. = before at h; simp [Str.endswith, h]
  obtain ⟨a, joined⟩ := List.isSuffixOf_iff_suffix.mp h
  obtain rfl : s = .ofList a ++ t := String.toList_inj.mp (by simpa using joined.symm)
  have : ((String.ofList a ++ t).length - t.length : Int) = a.length := by simp
  rw [this, Str.slice, String.toList_append, String.toList_ofList, listSlice_append_length]

@[simp, grind .] theorem startswith_append : Str.startswith (s ++ t) s := by simp [Str.startswith]

@[simp, grind .] theorem endswith_append : Str.endswith (s ++ t) t := by simp [Str.endswith]

@[simp, grind .] theorem startswith_self : Str.startswith s s := by simp [Str.startswith]

@[simp, grind .] theorem endswith_self : Str.endswith s s := by simp [Str.endswith]

@[simp, grind .] theorem startswith_empty : Str.startswith s "" := by simp [Str.startswith]

@[simp, grind .] theorem endswith_empty : Str.endswith s "" := by simp [Str.endswith]

@[simp, grind .] theorem startswith_slice : Str.startswith s (Str.slice s 0 k) := by
  simpa [Str.startswith, Str.slice, listSlice, listPlace_of_nonneg] using List.take_prefix ..

@[simp, grind .] theorem endswith_sliceFrom : Str.endswith s (Str.sliceFrom s k) := by
  simpa [Str.endswith, Str.sliceFrom, listFrom] using List.drop_suffix ..

@[simp] theorem startswith_longer (h : Str.startswith s c) : Str.startswith (s ++ t) c := by
  simp only [Str.startswith, List.isPrefixOf_iff_prefix, String.toList_append] at *
  exact h.trans (List.prefix_append ..)

@[simp] theorem endswith_longer (h : Str.endswith t c) : Str.endswith (s ++ t) c := by
  simp only [Str.endswith, List.isSuffixOf_iff_suffix, String.toList_append] at *
  exact h.trans (List.suffix_append ..)

theorem startswith_trans (h : Str.startswith s t) (h' : Str.startswith t c) : Str.startswith s c := by
  simp only [Str.startswith, List.isPrefixOf_iff_prefix] at *
  exact h'.trans h

theorem endswith_trans (h : Str.endswith s t) (h' : Str.endswith t c) : Str.endswith s c := by
  simp only [Str.endswith, List.isSuffixOf_iff_suffix] at *
  exact h'.trans h

grind_pattern startswith_trans => Str.startswith s c, Str.startswith t c where s =/= t
grind_pattern endswith_trans => Str.endswith s c, Str.endswith t c where s =/= t

theorem contains_trans (h : Str.Contains s t) (h' : Str.Contains t c) : Str.Contains s c :=
  List.IsInfix.trans h' h

grind_pattern contains_trans => Str.Contains s t, Str.Contains t c where
  guard Str.Contains s t; guard Str.Contains t c; s =/= t; t =/= c

@[simp, grind .] theorem contains_empty : Str.Contains s "" := by simp [Str.Contains]

@[simp, grind .] theorem contains_slice : Str.Contains s (Str.slice s a b) := by
  simpa [Str.Contains, Str.slice, listSlice] using
    (List.drop_suffix ..).isInfix.trans (List.take_prefix ..).isInfix

@[simp, grind .] theorem contains_sliceFrom : Str.Contains s (Str.sliceFrom s a) := by
  simpa [Str.Contains, Str.sliceFrom, listFrom] using (List.drop_suffix ..).isInfix

theorem contains_of_end (h : Str.startswith s t ∨ Str.endswith s t) : Str.Contains s t := by
  simp only [Str.startswith, Str.endswith, List.isPrefixOf_iff_prefix, List.isSuffixOf_iff_suffix] at h
  exact h.elim (·.isInfix) (·.isInfix)

grind_pattern contains_of_end => Str.startswith s t
grind_pattern contains_of_end => Str.endswith s t

private theorem mem_occurrences {part text : List Char} {n place : Nat} :
    n ∈ Str.occurrences part text place ↔ ∃ m ≤ text.length, n = place + m ∧ part <+: text.drop m := by
  induction text generalizing place with
  | nil => simp only [Str.occurrences]; split <;> simp [*]
  | cons first rest ih =>
    have : n ∈ Str.occurrences part (first :: rest) place ↔
        n = place ∧ part <+: first :: rest ∨ n ∈ Str.occurrences part rest (place + 1) := by
      simp only [Str.occurrences, List.isPrefixOf_iff_prefix]; split <;> simp [*]
    rw [this, ih]
    constructor
    · rintro (⟨rfl, h⟩ | ⟨m, _, _, h⟩)
      · exact ⟨0, by omega, rfl, h⟩
      · exact ⟨m + 1, by simpa, by omega, h⟩
    · rintro ⟨_ | m, le, is, h⟩
      · exact .inl ⟨is, h⟩
      · exact .inr ⟨m, by simpa using le, by omega, h⟩

private theorem places_eq : Str.places s t 0 s.length = Str.occurrences t.toList s.toList 0 := by
  have whole : Str.slice s 0 s.length = s := chars_inj.mp (by simp)
  simp [Str.places, Str.window, listPlace_of_nonneg, whole]

/-- What holds of `find` and of `rfind`, which each choose one of the places. -/
private theorem chosen_place {found : Option Nat} (none : found = none → Str.places s t 0 s.length = [])
    (member : ∀ n, found = some n → n ∈ Str.places s t 0 s.length) (is : i = found.elim (-1) Nat.cast) :
    i = -1 ∧ ¬Str.Contains s t ∨
      0 ≤ i ∧ i + t.length ≤ s.length ∧ Str.slice s i (i + t.length) = t ∧ Str.Contains s t := by
  rw [places_eq] at none member
  obtain _ | n := found
  · refine .inl ⟨is, fun ⟨before, after, h⟩ => ?_⟩
    have : before.length ∈ Str.occurrences t.toList s.toList 0 :=
      mem_occurrences.mpr ⟨before.length, by rw [← h]; simp, by omega, by rw [← h]; simp⟩
    simp [none rfl] at this
  · obtain ⟨m, le, same, starts⟩ := mem_occurrences.mp (member n rfl)
    obtain rfl : i = m := by simp [is, same]
    have := starts.length_le
    simp only [List.length_drop, String.length_toList] at this le
    refine .inr ⟨by omega, by omega, ?_, starts.isInfix.trans (List.drop_suffix ..).isInfix⟩
    rw [← String.toList_inj]
    refine .trans ?_ (List.prefix_iff_eq_take.mp starts).symm
    simp (disch := omega) [Str.slice, listSlice, listPlace_of_nonneg, List.drop_take]
    omega

theorem find_cases (h : b = s.length) : Str.find s t 0 b = -1 ∧ ¬Str.Contains s t ∨
    0 ≤ Str.find s t 0 b ∧ Str.find s t 0 b + t.length ≤ s.length ∧
      Str.slice s (Str.find s t 0 b) (Str.find s t 0 b + t.length) = t ∧ Str.Contains s t := by
  subst h
  exact chosen_place List.head?_eq_none_iff.mp (fun _ => List.mem_of_head?) (by rw [Str.find])

theorem rfind_cases (h : b = s.length) : Str.rfind s t 0 b = -1 ∧ ¬Str.Contains s t ∨
    0 ≤ Str.rfind s t 0 b ∧ Str.rfind s t 0 b + t.length ≤ s.length ∧
      Str.slice s (Str.rfind s t 0 b) (Str.rfind s t 0 b + t.length) = t ∧ Str.Contains s t := by
  subst h
  exact chosen_place List.getLast?_eq_none_iff.mp (fun _ => List.mem_of_getLast?) (by rw [Str.rfind])

private theorem occurrences_ascend {part text : List Char} {place : Nat} :
    (Str.occurrences part text place).Pairwise (· < ·) := by
  induction text generalizing place <;> simp only [Str.occurrences] <;> split <;>
    simp [*, mem_occurrences]
  omega

/-- `find` gives the first place. -/
theorem not_contains_before (h : b = s.length) (found : 0 ≤ Str.find s t 0 b) (some : 0 < t.length) :
    ¬Str.Contains (Str.slice s 0 (Str.find s t 0 b)) t := by
  subst h
  have ascend := occurrences_ascend (part := t.toList) (text := s.toList) (place := 0)
  have member (n : Nat) := mem_occurrences (part := t.toList) (text := s.toList) (place := 0) (n := n)
  rw [Str.find, places_eq] at found ⊢
  generalize Str.occurrences t.toList s.toList 0 = places at *
  obtain _ | ⟨first, later⟩ := places
  · simp at found
  rintro ⟨before, after, is⟩
  simp [Str.slice, listSlice, listPlace_of_nonneg] at is
  have length := congrArg List.length is
  simp at length
  have whole : s.toList = before ++ (t.toList ++ after) ++ s.toList.drop first := by rw [is, List.take_append_drop]
  have := (member before.length).mpr ⟨before.length, by simp; omega, by omega, by rw [whole]; simp⟩
  rcases List.mem_cons.mp this with same | within
  · omega
  · have := List.rel_of_pairwise_cons ascend within
    omega

grind_pattern not_contains_before => Str.slice s 0 (Str.find s t 0 b)
grind_pattern not_contains_before => listSlice (chars s) 0 (Str.find s t 0 b)
grind_pattern find_cases => Str.find s t 0 b
grind_pattern rfind_cases => Str.rfind s t 0 b

/-! ## Stripping -/

@[simp, grind .] theorem endswith_lstrip : Str.endswith s (Str.lstrip s among) := by
  simpa [Str.endswith, Str.lstrip] using List.dropWhile_suffix _

@[simp, grind .] theorem startswith_rstrip : Str.startswith s (Str.rstrip s among) := by
  simpa [Str.startswith, Str.rstrip, Str.lstrip, Str.reverse] using
    List.reverse_prefix.mpr (List.dropWhile_suffix (l := s.toList.reverse) _)

theorem contains_stripped : Str.Contains s (Str.lstrip s among) ∧ Str.Contains s (Str.rstrip s among) ∧
    Str.Contains s (Str.strip s among) :=
  have left := contains_of_end (.inr endswith_lstrip)
  ⟨left, contains_of_end (.inl startswith_rstrip), contains_trans left (contains_of_end (.inl startswith_rstrip))⟩

grind_pattern contains_stripped => Str.lstrip s among
grind_pattern contains_stripped => Str.rstrip s among
grind_pattern contains_stripped => Str.strip s among

/-- Nothing more is stripped from the start of what is stripped already. -/
private theorem lstrip_start (h : Str.startswith (Str.lstrip s among) t) : Str.lstrip t among = t := by
  simp only [Str.startswith, Str.lstrip, List.isPrefixOf_iff_prefix, String.toList_ofList,
    ← String.toList_inj] at *
  have first := List.head?_dropWhile_not (Str.strips among) s.toList
  obtain ⟨rest, h⟩ := h
  rw [← h] at first
  cases is : t.toList <;> simp_all

@[simp] theorem lstrip_lstrip : Str.lstrip (Str.lstrip s among) among = Str.lstrip s among :=
  lstrip_start startswith_self

@[simp] theorem rstrip_rstrip : Str.rstrip (Str.rstrip s among) among = Str.rstrip s among := by
  simp [Str.rstrip]

@[simp] theorem strip_strip : Str.strip (Str.strip s among) among = Str.strip s among := by
  simp [Str.strip, lstrip_start (s := s) startswith_rstrip]

/-! ## Splitting and replacing -/

private theorem cut_ne_nil {separator text : List Char} {skip : Nat} : Str.cut separator text k skip ≠ [] := by
  induction text generalizing k skip <;> cases skip <;> simp only [Str.cut] <;>
    grind [List.modifyHead_eq_nil_iff]

@[simp, grind =] theorem words_empty : Str.words "" = [] := by simp [Str.words]

@[grind →] theorem ne_empty_of_mem_words (h : t ∈ Str.words s) : t ≠ "" := by
  obtain ⟨_, kept, rfl⟩ := List.mem_map.mp h
  simpa using (List.mem_filter.mp kept).2

@[simp] theorem pieces_ne_nil : Str.pieces s t k ≠ [] := by simpa [Str.pieces] using cut_ne_nil

grind_pattern pieces_ne_nil => Str.pieces s t k

theorem count_nonneg : 0 ≤ Str.count s t := by
  have := List.length_pos_iff.mpr (pieces_ne_nil (s := s) (t := t) (k := -1))
  unfold Str.count; omega

grind_pattern count_nonneg => Str.count s t

@[simp] theorem count_char (h : c.length = 1) : Str.count s c = (chars s).count c := by
  obtain ⟨char, rfl⟩ := eq_singleton h
  suffices ∀ limit < 0, (Str.cut [char] s.toList limit 0).length = (chars s).count (.singleton char) + 1 by
    simp [Str.count, Str.pieces, this]
  unfold chars
  induction s.toList with
  | nil => simp [Str.cut]
  | cons first rest ih =>
    intro limit negative
    by_cases same : char = first
    · subst same; simp [Str.cut, Int.ne_of_lt negative, ih (limit - 1) (by omega)]
    · simp [Str.cut, same, Ne.symm same, ih limit negative, ← String.toList_inj]

grind_pattern count_char => Str.count s c

private theorem joined_first {char : Char} {cuts : List (List Char)} (h : cuts ≠ []) :
    (Str.join c ((cuts.modifyHead (char :: ·)).map .ofList)).toList =
      char :: (Str.join c (cuts.map .ofList)).toList := by
  obtain _ | ⟨first, _ | _⟩ := cuts <;> simp_all

@[simp] theorem join_pieces (h : t ≠ "") : Str.join t (Str.pieces s t k) = s := by
  have nonempty : t.toList ≠ [] := by simpa
  suffices ∀ text k skip, (Str.join t ((Str.cut t.toList text k skip).map .ofList)).toList = text.drop skip by
    simp [← String.toList_inj, Str.pieces, this]
  intro text k skip
  fun_induction Str.cut t.toList text k skip
  case case1 => simp_all
  case case2 => simp
  case case3 ih => simpa using ih
  case case4 first rest _ starts later ih =>
    obtain ⟨after, is⟩ := List.isPrefixOf_iff_prefix.mp starts.2
    rw [if_neg nonempty, List.map_cons, join_cons (.inl (by simpa using cut_ne_nil))]
    simp only [String.toList_append, later, ih]
    generalize t.toList = separator at nonempty is
    obtain _ | ⟨_, _⟩ := separator
    · contradiction
    · obtain ⟨rfl, rfl⟩ := List.cons.inj is
      simp
  case case5 ih => rw [joined_first cut_ne_nil, ih]; rfl

grind_pattern join_pieces => Str.pieces s t k

@[simp] theorem length_pieces : ((Str.pieces s t (-1)).length : Int) = Str.count s t + 1 := by
  simp [Str.count]

/-- With one character as the separator, `replace` acts on each character by itself. -/
@[simp] theorem chars_replace (h : c.length = 1) :
    chars (Str.replace s c t) = (chars s).flatMap fun d => if d = c then chars t else [d] := by
  obtain ⟨char, rfl⟩ := eq_singleton h
  suffices ∀ text : List Char, ∀ k < 0, (Str.join t ((Str.cut [char] text k 0).map .ofList)).toList =
      text.flatMap fun d => if d = char then t.toList else [d] by
    simp [chars, Str.replace, Str.pieces, this, List.map_flatMap, List.flatMap_map, ← String.toList_inj,
      apply_ite]
  intro text
  induction text with
  | nil => simp [Str.cut]
  | cons first rest ih =>
    intro k negative
    by_cases same : char = first
    · subst same; simp [Str.cut, Int.ne_of_lt negative, cut_ne_nil, ih (k - 1) (by omega)]
    · simp [Str.cut, same, Ne.symm same, joined_first cut_ne_nil, ih k negative]

@[simp] theorem length_replace (h : c.length = 1) :
    ((Str.replace s c t).length : Int) = s.length + (chars s).count c * (t.length - 1 : Int) := by
  rw [← length_chars, chars_replace h, ← length_chars (s := s)]
  induction chars s <;> simp only [List.flatMap_cons, List.flatMap_nil, List.length_append, List.count_cons] <;>
    grind only [List.length_cons, List.length_nil, List.count_nil, length_chars]

@[simp] theorem replace_self (h : t ≠ "") : Str.replace s t t k = s := join_pieces h

theorem not_mem_piece (h : t ∈ Str.pieces s c k) (all : k < 0) (one : c.length = 1) : c ∉ chars t := by
  obtain ⟨char, rfl⟩ := eq_singleton one
  suffices ∀ text : List Char, ∀ k < 0, ∀ piece ∈ Str.cut [char] text k 0, char ∉ piece by
    obtain ⟨piece, member, rfl⟩ := List.mem_map.mp h
    simpa [chars, ← String.toList_inj] using this s.toList k all piece (by simpa using member)
  intro text
  induction text with
  | nil => simp [Str.cut]
  | cons first rest ih =>
    intro k negative
    by_cases same : char = first
    · subst same; simpa [Str.cut, Int.ne_of_lt negative] using ih (k - 1) (by omega)
    · have := ih k negative
      cases is : Str.cut [char] rest k 0 <;> simp_all [Str.cut]

grind_pattern not_mem_piece => t ∈ Str.pieces s c k

theorem no_space_in_word (h : t ∈ Str.words s) (member : c ∈ chars t) : ¬Str.isspace c ∧ c ≠ " " := by
  suffices ¬Str.isspace c from ⟨this, fun is => this (by subst is; decide +kernel)⟩
  obtain ⟨word, kept, rfl⟩ := List.mem_map.mp h
  obtain ⟨char, within, rfl⟩ := List.mem_map.mp member
  suffices ∀ text : List Char, ∀ word ∈ text.splitOnP Unicode.isSpace, ∀ char ∈ word, ¬Unicode.isSpace char by
    simpa [Str.isspace, Str.consistsOf] using this _ word (List.mem_filter.mp kept).1 char (by simpa using within)
  intro text
  induction text with
  | nil => simp
  | cons first rest ih =>
    rw [List.splitOnP_cons_eq_if_modifyHead]
    cases is : rest.splitOnP Unicode.isSpace <;> split <;> simp_all <;> exact ih.2

grind_pattern no_space_in_word => t ∈ Str.words s, c ∈ chars t

end Bowsim.Lemmas
