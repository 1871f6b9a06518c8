import Bowsim.Py.Str

/-!
# Values as text, and text as integers

`str`, `repr`, `format` and `int`.
-/

namespace Bowsim.Py

/-- The most decimal digits that Python converts, unless `sys.set_int_max_str_digits` is called. -/
def maxStrDigits : Nat := 4300

/-- `k` is short enough for Python to write in decimal. -/
def Printable (k : Int) : Prop := k.natAbs < 10 ^ maxStrDigits

instance (k : Int) : Decidable (Printable k) := inferInstanceAs (Decidable (_ < _))

/-! ## `str` and `repr` -/

/-- The digits of `k` in a base up to 16, after its sign and `marker`. -/
def numeral (base : Nat) (marker : String) (k : Int) : String :=
  (if k < 0 then "-" else "") ++ marker ++ .ofList (Nat.toDigits base k.natAbs)

/-- `str(k)`. -/
def intStr (k : Int) : Py String := if Printable k then pure (numeral 10 "" k) else throw .valueError

/-- `bin(k)`. -/
def bin (k : Int) : String := numeral 2 "0b" k

/-- `oct(k)`. -/
def oct (k : Int) : String := numeral 8 "0o" k

/-- `hex(k)`. -/
def hex (k : Int) : String := numeral 16 "0x" k

/-- `data.hex()`. -/
def bytesHex (data : List Int) : String := Str.join "" (data.map fun k => Str.zfill (numeral 16 "" k) 2)

/-- `int.from_bytes(data, order)`. -/
def fromBytes (data : List Int) (order : String := "big") : Py Int :=
  if order = "big" ∨ order = "little" then
    pure ((if order = "big" then data else data.reverse).foldl (· * 256 + ·) 0)
  else throw .valueError

/-- `k.to_bytes(length, order)`. -/
def toBytes (k length : Int) (order : String := "big") : Py (List Int) := do
  check ((order = "big" ∨ order = "little") ∧ 0 ≤ length) .valueError
  check (0 ≤ k ∧ k < 256 ^ length.toNat) .overflowError
  let little := (List.range length.toNat).map fun place => k / 256 ^ place % 256
  return if order = "big" then little.reverse else little

/-- `str(b)`. -/
def boolStr (b : Bool) : String := if b then "True" else "False"

/-- `str(x)`. -/
def ratStr (x : Rat) : Py String := do
  if x.den = 1 then intStr x.num else return (← intStr x.num) ++ "/" ++ (← intStr x.den)

/-- `repr(x)`. -/
def ratRepr (x : Rat) : Py String := do
  return "Fraction(" ++ (← intStr x.num) ++ ", " ++ (← intStr x.den) ++ ")"

/-- `repr(s)`. -/
def strRepr (s : String) : String :=
  let quote := if '\'' ∈ s.toList ∧ '"' ∉ s.toList then '"' else '\''
  let code (marker : String) (width : Int) (c : Char) :=
    marker ++ Str.zfill (numeral 16 "" c.toNat) width
  let escape (c : Char) : String :=
    if c = quote ∨ c = '\\' then "\\".push c
    else if Unicode.isPrintable c then .singleton c
    else if c = '\t' then "\\t" else if c = '\n' then "\\n" else if c = '\r' then "\\r"
    else if c.toNat < 0x100 then code "\\x" 2 c
    else if c.toNat < 0x10000 then code "\\u" 4 c
    else code "\\U" 8 c
  .singleton quote ++ Str.join "" (s.toList.map escape) ++ .singleton quote

/-- The `repr`s of some items, between brackets. -/
def itemsRepr {α : Type} (opening closing : String) (item : α → Py String) (items : List α) :
    Py String := do
  return opening ++ Str.join ", " (← items.mapM item) ++ closing

/-- `repr(items)`, of a tuple. -/
def tupleRepr {α : Type} (item : α → Py String) (items : List α) : Py String :=
  itemsRepr "(" (if items.length = 1 then ",)" else ")") item items

/-- `repr(d)`. -/
def dictRepr {κ ν : Type} (key : κ → Py String) (value : ν → Py String) (d : Dict κ ν) : Py String :=
  itemsRepr "{" "}" (fun (k, v) => do return (← key k) ++ ": " ++ (← value v)) d.items

/-! ## `int` -/

/-- The value of a digit in a base up to 36, or else 36. -/
def digitValue (c : Char) : Nat :=
  if Unicode.isDecimal c then if c.isDigit then c.toNat - 48 else Unicode.decimalValue c
  else if c.isAlpha then c.toLower.toNat - 87
  else 36

/-- The value of digits in `base`, with single underscores between them. -/
def parseDigits (base : Nat) (text : List Char) : Option Nat :=
  let groups := text.splitOn '_'
  let digits := groups.flatten.map digitValue
  if [] ∉ groups ∧ digits.all (· < base) ∧ (digits.length ≤ maxStrDigits ∨ base ∈ [2, 4, 8, 16, 32])
  then some (digits.foldl (· * base + ·) 0)
  else none

/-- The value of a numeral with no sign. In base 0 its prefix gives the base, as in source code. -/
def parseNat (base : Nat) (text : List Char) : Option Nat :=
  let zero := text.head?.any (digitValue · = 0)
  let marked := text[1]?.bind fun c => [('b', 2), ('o', 8), ('x', 16)].lookup c.toLower
  match marked.filter (zero && base ∈ [0, ·]) with
  | some base => parseDigits base (text.drop (if text[2]? = '_' then 3 else 2))
  | none =>
    if base = 0 then (parseDigits 10 text).filter (!zero || · = 0) else parseDigits base text

/-- `int(s, base)`, where that returns. The separators from U+001C to U+001F are not trimmed. -/
def parseInt (s : String) (base : Int := 10) : Option Int :=
  let blank (c : Char) := Unicode.isSpace c && !(28 ≤ c.toNat && c.toNat < 32)
  if base < 0 ∨ base = 1 ∨ 36 < base then none
  else match ((s.toList.dropWhile blank).reverse.dropWhile blank).reverse with
    | '-' :: text => (parseNat base.toNat text).map fun n : Nat => -(n : Int)
    | '+' :: text | text => (parseNat base.toNat text).map Int.ofNat

/-- `int(s, base)`. -/
def int (s : String) (base : Int := 10) : Py Int := unwrap (parseInt s base) .valueError

/-- `bytes.fromhex(s)`, which allows ASCII spaces between the bytes. -/
def fromHex (s : String) : Py (List Int) :=
  let rec read : List Char → Py (List Int)
    | [] => pure []
    | high :: rest =>
      if high = ' ' ∨ '\t' ≤ high ∧ high ≤ '\r' then read rest
      else match rest with
        | [] => throw .valueError
        | low :: rest => do
          check (∀ c ∈ [high, low], c.toNat < 128 ∧ digitValue c < 16) .valueError
          return (16 * digitValue high + digitValue low : Nat) :: (← read rest)
  read s.toList

/-! ## `format` -/

/-- `[[fill]align][sign][z][#][0][width][grouping][.precision][type]`. -/
structure FormatSpec where
  fill : Char
  align : Option Char
  sign : Option Char
  noNegativeZero : Bool
  alternate : Bool
  /-- Whether a `0` before the width chose the fill. -/
  zero : Bool
  width : Nat
  grouping : Option Char
  precision : Option Nat
  type : Option Char

/-- Reads a format specification. -/
def FormatSpec.parse (spec : String) : Py FormatSpec := do
  let oneOf (among : String) (text : List Char) : Option Char × List Char :=
    if text.head?.any (· ∈ among.toList) then (text.head?, text.tail) else (none, text)
  let number (text : List Char) : Option Nat × List Char :=
    (parseDigits 10 (text.takeWhile Unicode.isDecimal), text.dropWhile Unicode.isDecimal)
  let text := spec.toList
  let fill := if (oneOf "<>=^" text.tail).1.isSome then text.head? else none
  let (align, text) := oneOf "<>=^" (if fill.isSome then text.tail else text)
  let (sign, text) := oneOf "+- " text
  let (z, text) := oneOf "z" text
  let (hash, text) := oneOf "#" text
  let (zero, text) := oneOf (if fill.isSome then "" else "0") text
  let (width, text) := number text
  let (grouping, text) := oneOf ",_" text
  let (point, text) := oneOf "." text
  let (precision, text) := if point.isSome then number text else (none, text)
  check (point.isSome = precision.isSome ∧ text.length ≤ 1) .valueError
  return { fill := (fill <|> zero).getD ' ', align, sign, noNegativeZero := z.isSome,
           alternate := hash.isSome, zero := zero.isSome, width := width.getD 0, grouping,
           precision, type := text.head? }

/-- `sign ++ body`, filled to the width. -/
def FormatSpec.pad (spec : FormatSpec) (align : Char) (sign body : String) : String :=
  let margin : Int := spec.width - sign.length - body.length
  let fill (count : Int) := Str.padding count spec.fill
  match align with
  | '<' => sign ++ body ++ fill margin
  | '^' => fill (margin / 2) ++ sign ++ body ++ fill (margin - margin / 2)
  | '=' => sign ++ fill margin ++ body
  | _ => fill margin ++ sign ++ body

/-- `format(s, spec)`. -/
def formatStr (s spec : String) : Py String := do
  let spec ← FormatSpec.parse spec
  check (spec.type.getD 's' = 's' ∧ spec.sign = none ∧ spec.grouping = none ∧ spec.align ≠ '=' ∧
    !spec.alternate ∧ !spec.noNegativeZero) .valueError
  return spec.pad (spec.align.getD '<') "" (Str.slice s 0 (spec.precision.getD s.length))

/-- Digits in groups of `size`, with the leading zeros that it takes to fill `width`. -/
def groupDigits (digits : String) (separator : Char) (size : Nat) (width : Int) : String :=
  let padded := (Str.zfill digits (width - (width - 1) / (size + 1))).toList
  .ofList <| padded.zipIdx.flatMap fun (c, i) =>
    if 0 < i ∧ (padded.length - i) % size = 0 then [separator, c] else [c]

/-- `format(k, spec)`. The types that go through a float or the locale are not modelled. -/
def formatInt (k : Int) (spec : String) : Py String := do
  let spec ← FormatSpec.parse spec
  let type := spec.type.getD 'd'
  check (type ∉ "eEfFgGn%".toList) .unmodelled
  check (spec.precision = none ∧ !spec.noNegativeZero) .valueError
  let align := spec.align.getD (if spec.zero then '=' else '>')
  if type = 'c' then
    check (spec.sign = none ∧ spec.grouping = none ∧ !spec.alternate) .valueError
    check (0 ≤ k ∧ k < 0x110000) .overflowError
    return spec.pad align "" (← chr k)
  let base ← unwrap ([('b', 2), ('o', 8), ('d', 10), ('x', 16), ('X', 16)].lookup type) .valueError
  check (if base = 10 then Printable k else spec.grouping ≠ ',') .valueError
  let sign := if k < 0 then "-" else (spec.sign.filter (· ≠ '-')).elim "" .singleton
  let sign := if spec.alternate ∧ base ≠ 10 then sign ++ "0".push type else sign
  let digits := numeral base "" k.natAbs
  let digits := if type = 'X' then Str.upper digits else digits
  let width : Int := if spec.fill = '0' ∧ align = '=' then spec.width - sign.length else 0
  return spec.pad align sign <|
    spec.grouping.elim digits (groupDigits digits · (if base = 10 then 3 else 4) width)

/-- `format(b, spec)`. With any specification a Boolean is an integer. -/
def formatBool (b : Bool) (spec : String) : Py String :=
  if spec = "" then pure (boolStr b) else formatInt b.toNat spec

end Bowsim.Py
