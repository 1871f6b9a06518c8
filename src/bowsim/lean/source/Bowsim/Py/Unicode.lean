import Bowsim.Py.UnicodeTables

/-!
# Classes and cases of characters

ASCII is spelt out, for proofs. The rest is looked up in tables made from Python's own data.
-/

namespace Bowsim.Py.Unicode

/-- Rows of `width` hexadecimal digits, packed into one number with the first row highest. A row's
first six digits are a code point, and those ascend. -/
structure Table where
  width : Nat
  size : Nat
  digits : Nat

/-- The table whose lines hold `perLine` rows each. -/
def Table.ofLines (width perLine : Nat) (lines : List Nat) : Table :=
  ⟨width, perLine * lines.length, lines.foldl (fun all line => all <<< (4 * width * perLine) + line) 0⟩

/-- `count` hexadecimal digits of `number`, above its `below` lowest. -/
def field (number below count : Nat) : Nat := number >>> (4 * below) &&& (1 <<< (4 * count) - 1)

/-- The last row whose code point is not above `code`, by bisection; or else the first row. -/
def Table.find (table : Table) (code : Nat) : Nat :=
  go (table.size.log2 + 1) table.size table.digits
where
  go : (fuel size digits : Nat) → Nat
    | 0, _, digits => digits
    | fuel + 1, size, digits =>
      let late := size / 2
      if late = 0 then digits
      else if field digits (late * table.width - 6) 6 ≤ code then
        go fuel late (field digits 0 (late * table.width))
      else go fuel (size - late) (digits >>> (4 * late * table.width))

/-! ## Classes -/

/-- A row is the start of a run of code points, and four digits of flags that they share. -/
def classes : Table := .ofLines 10 8 classLines

/-- Whether `c` has the flag in this bit. -/
def has (bit : Nat) (c : Char) : Bool := (classes.find c.toNat).testBit bit

def isAlpha (c : Char) : Bool := if c.toNat < 128 then c.isAlpha else has alphaBit c
def isDecimal (c : Char) : Bool := if c.toNat < 128 then c.isDigit else has decimalBit c
def isDigit (c : Char) : Bool := if c.toNat < 128 then c.isDigit else has digitBit c
def isNumeric (c : Char) : Bool := if c.toNat < 128 then c.isDigit else has numericBit c
def isAlnum (c : Char) : Bool := isAlpha c || isNumeric c
def isLower (c : Char) : Bool := if c.toNat < 128 then c.isLower else has lowerBit c
def isUpper (c : Char) : Bool := if c.toNat < 128 then c.isUpper else has upperBit c
def isTitle (c : Char) : Bool := 128 ≤ c.toNat && has titleBit c
def isCased (c : Char) : Bool := isLower c || isUpper c || isTitle c

def isPrintable (c : Char) : Bool :=
  if c.toNat < 128 then 32 ≤ c.toNat && c.toNat < 127 else has printableBit c

def isSpace (c : Char) : Bool :=
  if c.toNat < 128 then 9 ≤ c.toNat && c.toNat ≤ 13 || 28 ≤ c.toNat && c.toNat ≤ 32
  else has spaceBit c

/-- Whether `splitlines` ends a line at `c`. -/
def isLineBreak (c : Char) : Bool := c.toNat ∈ [10, 11, 12, 13, 28, 29, 30, 0x85, 0x2028, 0x2029]

/-- The value of a decimal digit. Each script's digits are a run that starts at its zero. -/
def decimalValue (c : Char) : Nat := (c.toNat - field (classes.find c.toNat) 4 6) % 10

/-! ## Cases -/

/-- What a table of cases makes of `c`, if it lists it. A row holds the first and last code points
of a run, its stride, and the three characters that the first becomes, where 0 is none. Along the
run, the first of the three moves in step. -/
def Table.image (table : Table) (c : Char) : Option (List Char) :=
  let row := table.find c.toNat
  let first := field row 26 6
  if first ≤ c.toNat ∧ c.toNat ≤ field row 20 6 ∧ (c.toNat - first) % field row 18 2 = 0 then
    let codes := [field row 12 6 + (c.toNat - first), field row 6 6, field row 0 6]
    some ((codes.filter (· ≠ 0)).map Char.ofNat)
  else none

def lowers : Table := .ofLines 32 2 lowerLines
def uppers : Table := .ofLines 32 2 upperLines
def titles : Table := .ofLines 32 2 titleLines
def folds : Table := .ofLines 32 2 foldLines

def lower (c : Char) : List Char := if c.toNat < 128 then [c.toLower] else (lowers.image c).getD [c]
def upper (c : Char) : List Char := if c.toNat < 128 then [c.toUpper] else (uppers.image c).getD [c]
def title (c : Char) : List Char := (titles.image c).getD (upper c)
def fold (c : Char) : List Char := (folds.image c).getD (lower c)

/-- The lower case of `c` between its neighbours, nearest first. Σ is ς at the end of a word. -/
def lowerBetween (before : List Char) (c : Char) (after : List Char) : List Char :=
  let cased (side : List Char) := (side.find? (!has caseIgnorableBit ·)).any isCased
  if c = 'Σ' ∧ cased before ∧ !cased after then ['ς'] else lower c

end Bowsim.Py.Unicode
