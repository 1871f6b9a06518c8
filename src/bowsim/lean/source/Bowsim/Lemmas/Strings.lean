import Bowsim.Lemmas.Lists
import Bowsim.Py.Format

/-!
# Lemmas on strings

A string is known by the list of its characters, `chars s`, and the lemmas on lists do the rest.
-/

namespace Bowsim.Lemmas

open Py

variable {s t c d : String} {a b i k : Int} {parts more : List String}

/-! ## The characters -/

@[simp] theorem length_chars : (chars s).length = s.length := by simp [chars, String.length_toList]

grind_pattern length_chars => chars s
grind_pattern length_chars => s.length

attribute [simp, grind =] String.length_toList

theorem chars_inj : chars s = chars t ↔ s = t := by
  rw [chars, chars, List.map_inj_right (by simp [← String.toList_inj]), String.toList_inj]

@[simp, grind =] theorem chars_empty : chars "" = [] := by simp [chars]

@[simp] theorem chars_eq_nil : chars s = [] ↔ s = "" := by rw [← chars_empty, chars_inj]

theorem eq_empty_iff : s = "" ↔ s.length = 0 := by rw [← chars_eq_nil, ← length_chars]; simp [-length_chars]

grind_pattern eq_empty_iff => s.length

@[simp] theorem chars_append : chars (s ++ t) = chars s ++ chars t := by simp [chars]

grind_pattern chars_append => s ++ t

@[grind →] theorem length_of_mem_chars (h : c ∈ chars s) : c.length = 1 := by
  obtain ⟨_, _, rfl⟩ := List.mem_map.mp h; simp

@[simp] theorem length_item (h : InRange (chars s) i) : (listItem (chars s) i).length = 1 :=
  length_of_mem_chars (listItem_mem h)

theorem eq_singleton (h : c.length = 1) : ∃ char, c = .singleton char := by
  obtain ⟨char, h⟩ := List.length_eq_one_iff.mp (String.length_toList.trans h)
  exact ⟨char, by simpa [← String.toList_inj]⟩

@[simp] theorem chars_of_length_one (h : c.length = 1) : chars c = [c] := by
  obtain ⟨_, rfl⟩ := eq_singleton h; simp [chars]

grind_pattern chars_of_length_one => chars c

/-- Induction on a string, one character at a time from its end. -/
theorem string_induction {motive : String → Prop} (nil : motive "")
    (snoc : ∀ s c, c.length = 1 → motive s → motive (s ++ c)) (s : String) : motive s := by
  rw [← String.ofList_toList (s := s)]
  induction s.toList using snoc_induction with
  | nil => exact nil
  | snoc text char ih => rw [String.ofList_append]; exact snoc _ _ (by simp) ih

/-! ## As a sequence -/

@[simp] theorem item_eq : Str.item s i = listItem (chars s) i := by
  simp only [Str.item, listItem, listPlace, chars, List.length_map, List.getD_eq_getElem?_getD,
    List.getElem?_map]
  cases s.toList[(if i < 0 then i + s.toList.length else i).toNat]? <;> rfl

grind_pattern item_eq => Str.item s i

@[simp] theorem chars_slice : chars (Str.slice s a b) = listSlice (chars s) a b := by
  simp [chars, Str.slice, listSlice, listPlace]

@[simp] theorem chars_sliceFrom : chars (Str.sliceFrom s a) = listFrom (chars s) a := by
  simp [chars, Str.sliceFrom, listFrom, listPlace]

@[simp] theorem chars_reverse : chars (Str.reverse s) = (chars s).reverse := by simp [chars, Str.reverse]

@[simp] theorem chars_times : chars (Str.times s k) = listRepeat (chars s) k := by
  simp [chars, Str.times, listRepeat]

@[simp] theorem chars_padding {fill : Char} :
    chars (Str.padding k fill) = List.replicate k.toNat (.singleton fill) := by simp [chars, Str.padding]

grind_pattern chars_slice => Str.slice s a b
grind_pattern chars_sliceFrom => Str.sliceFrom s a
grind_pattern chars_reverse => Str.reverse s
grind_pattern chars_times => Str.times s k
grind_pattern chars_padding => Str.padding k fill

@[simp] theorem length_slice : (Str.slice s a b).length = (clip s.length b - clip s.length a).toNat := by
  rw [← length_chars, chars_slice]; simp

@[simp] theorem length_sliceFrom : (Str.sliceFrom s a).length = (s.length - clip s.length a).toNat := by
  rw [← length_chars, chars_sliceFrom]; simp

@[simp high] theorem length_sliceFrom_of_nonneg (h : 0 ≤ a) : (Str.sliceFrom s a).length = s.length - a.toNat := by
  rw [← length_chars, chars_sliceFrom, length_listFrom_of_nonneg h, length_chars]

@[simp] theorem length_reverse : (Str.reverse s).length = s.length := by
  rw [← length_chars, chars_reverse]; simp

@[simp] theorem length_times : (Str.times s k).length = k.toNat * s.length := by
  rw [← length_chars, chars_times]; simp

@[simp] theorem length_padding {fill : Char} : (Str.padding k fill).length = k.toNat := by
  simp [Str.padding]

@[simp, grind =] theorem reverse_reverse : Str.reverse (Str.reverse s) = s := by simp [← chars_inj]

/-- A string that is put together from others. An equation of one is read on its characters. -/
class Built (s : String) : Prop

instance : Built (s ++ t) := ⟨⟩
instance : Built (Str.slice s a b) := ⟨⟩
instance : Built (Str.sliceFrom s a) := ⟨⟩
instance : Built (Str.reverse s) := ⟨⟩
instance : Built (Str.times s k) := ⟨⟩
instance : Built (Str.join s parts) := ⟨⟩

theorem built_eq [Built s] : s = t ↔ chars s = chars t := chars_inj.symm

theorem eq_built [Built t] : s = t ↔ chars s = chars t := chars_inj.symm

@[simp ↓] theorem length_zfill : (Str.zfill s k).length = s.length + (k - s.length).toNat := by
  have (i : Int) := clip_cases s.length i
  simp only [Str.zfill, String.length_append, length_slice, length_sliceFrom, length_padding, clip_zero]
  grind only

attribute [simp, grind] Str.ljust Str.rjust Str.center Str.zfill Str.removeprefix Str.removesuffix

/-! ## Joining -/

@[simp, grind =] theorem join_nil : Str.join s [] = "" := rfl

@[simp, grind =] theorem join_single : Str.join s [t] = t := rfl

@[simp] theorem join_cons (h : parts ≠ [] ∨ s = "") :
    Str.join s (t :: parts) = t ++ s ++ Str.join s parts := by
  cases parts <;> simp_all [Str.join, String.append_assoc]

grind_pattern join_cons => Str.join s (t :: parts)

@[simp] theorem join_append (h : parts ≠ [] ∧ more ≠ [] ∨ s = "") :
    Str.join s (parts ++ more) = Str.join s parts ++ s ++ Str.join s more := by
  induction parts with
  | nil => simp_all
  | cons t parts ih =>
    by_cases parts = [] <;> rcases h with h | h <;> simp_all [String.append_assoc]

grind_pattern join_append => Str.join s (parts ++ more)

theorem chars_join_flatMap : chars (Str.join "" parts) = parts.flatMap chars := by
  induction parts <;> simp [*]

@[simp] theorem chars_join_filter {p : String → Bool} :
    chars (Str.join "" ((chars s).filter p)) = (chars s).filter p := by
  rw [chars_join_flatMap, List.flatMap_def,
    List.map_congr_left fun _ h => chars_of_length_one (length_of_mem_chars (List.mem_filter.mp h).1),
    ← List.flatMap_def, List.flatMap_singleton']

@[simp] theorem chars_join (h : ∀ c ∈ parts, c.length = 1) : chars (Str.join "" parts) = parts := by
  induction parts <;> simp_all

grind_pattern chars_join => Str.join "" parts

theorem length_join : (Str.join "" parts).length = (parts.map String.length).sum := by
  induction parts <;> simp [*]

grind_pattern length_join => (Str.join "" parts).length

theorem length_joined (h : parts ≠ []) :
    ((Str.join s parts).length + s.length : Int) = (parts.map fun t => (t.length : Int)).sum + parts.length * s.length := by
  induction parts with
  | nil => contradiction
  | cons t parts ih =>
    by_cases last : parts = []
    · simp [last]
    · have := ih last
      simp [last]; grind only

grind_pattern length_joined => (Str.join s parts).length

@[simp] theorem join_chars : Str.join "" (chars s) = s :=
  chars_inj.mp (chars_join fun _ => length_of_mem_chars)

/-! ## Classes and code points -/

theorem consistsOf_append {test : Char → Bool} : Str.consistsOf test (s ++ t) ↔
    (s = "" ∨ Str.consistsOf test s) ∧ (t = "" ∨ Str.consistsOf test t) ∧ (s ≠ "" ∨ t ≠ "") := by
  by_cases s = "" <;> by_cases t = "" <;> simp_all [Str.consistsOf]

grind_pattern consistsOf_append => Str.consistsOf test (s ++ t)

@[grind →] theorem ne_empty_of_consistsOf {test : Char → Bool} (h : Str.consistsOf test s) : s ≠ "" := by
  simp_all [Str.consistsOf]

attribute [grind] Str.isalpha Str.isalnum Str.isdecimal Str.isdigit Str.isnumeric Str.isspace

@[simp, grind =] theorem upper_append : Str.upper (s ++ t) = Str.upper s ++ Str.upper t := by
  simp [Str.upper]

@[simp, grind =] theorem casefold_append : Str.casefold (s ++ t) = Str.casefold s ++ Str.casefold t := by
  simp [Str.casefold]

@[simp] theorem length_ofCodePoint : (ofCodePoint k).length = 1 := by simp [ofCodePoint]

@[simp] theorem codePoint_ofCodePoint (h : 0 ≤ k ∧ k < 0xD800 ∨ 0xE000 ≤ k ∧ k < 0x110000) :
    codePoint (ofCodePoint k) = k := by
  have : k.toNat.isValidChar := by unfold Nat.isValidChar; omega
  simp [codePoint, ofCodePoint, Char.ofNat, this, Char.toNat, Char.ofNatAux]; omega

@[simp] theorem ofCodePoint_codePoint (h : c.length = 1) : ofCodePoint (codePoint c) = c := by
  obtain ⟨char, rfl⟩ := eq_singleton h; simp [codePoint, ofCodePoint]

theorem codePoint_bounds :
    0 ≤ codePoint c ∧ codePoint c < 0xD800 ∨ 0xE000 ≤ codePoint c ∧ codePoint c < 0x110000 := by
  have : (c.toList.headD default).toNat.isValidChar := Char.valid _
  unfold Nat.isValidChar codePoint at *; omega

grind_pattern length_ofCodePoint => ofCodePoint k
grind_pattern codePoint_ofCodePoint => ofCodePoint k
grind_pattern ofCodePoint_codePoint => codePoint c where gen < 3
grind_pattern codePoint_bounds => codePoint c

theorem char_order (h : c.length = 1) (h' : d.length = 1) :
    (c < d ↔ codePoint c < codePoint d) ∧ (c ≤ d ↔ codePoint c ≤ codePoint d) := by
  have (c d : Char) : String.singleton c < .singleton d ↔ c.toNat < d.toNat := by
    show (String.singleton c).toList < (String.singleton d).toList ↔ _
    simp [List.cons_lt_cons_iff]; rfl
  obtain ⟨c, rfl⟩ := eq_singleton h
  obtain ⟨d, rfl⟩ := eq_singleton h'
  rw [← String.not_lt, this, this]
  simp [codePoint]

grind_pattern char_order => c ≤ d
grind_pattern char_order => c < d

/-! ## Numerals -/

theorem numeral_ne_empty {base : Nat} : numeral base s k ≠ "" := by simp [numeral]

grind_pattern numeral_ne_empty => numeral base s k

theorem printable_of_small (h : k.natAbs < 10 ^ 100) : Printable k :=
  Nat.lt_of_lt_of_le h (Nat.pow_le_pow_right (by decide) (by decide))

grind_pattern printable_of_small => Printable k

end Bowsim.Lemmas
