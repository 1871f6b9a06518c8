import Bowsim.Py.Dict
import Bowsim.Py.Unicode

/-!
# Strings

A `str` is a sequence of code points, and a character is a `str` of length 1.
-/

namespace Bowsim.Py

/-- `list(s)`. -/
def chars (s : String) : List String := s.toList.map String.singleton

/-- The character of a string that must have exactly one. -/
def toChar (s : String) : Py Char :=
  if s.length = 1 then pure (s.toList.headD default) else throw .typeError

/-- The code point of the first character. -/
def codePoint (s : String) : Int := (s.toList.headD default).toNat

/-- The character at a code point. -/
def ofCodePoint (code : Int) : String := .singleton (.ofNat code.toNat)

/-- `ord(s)`. -/
def ord (s : String) : Py Int := if s.length = 1 then pure (codePoint s) else throw .typeError

/-- `chr(code)`. Lean's strings lack the surrogates. -/
def chr (code : Int) : Py String :=
  if 0 ≤ code ∧ code < 0xD800 ∨ 0xE000 ≤ code ∧ code < 0x110000 then pure (ofCodePoint code)
  else if 0 ≤ code ∧ code < 0x110000 then throw .unmodelled
  else throw (if -2 ^ 31 ≤ code ∧ code < 2 ^ 31 then .valueError else .overflowError)

namespace Str

/-! ## As a sequence -/

/-- `s[i]`, for an `i` in range. -/
def item (s : String) (i : Int) : String := s.toList[listPlace s.toList i]?.elim "" .singleton

/-- `s[i]`. -/
def getItem (s : String) (i : Int) : Py String :=
  if InRange s.toList i then pure (item s i) else throw .indexError

/-- `s[start:stop]`. -/
def slice (s : String) (start stop : Int) : String := .ofList (listSlice s.toList start stop)

/-- `s[start:]`. -/
def sliceFrom (s : String) (start : Int) : String := .ofList (listFrom s.toList start)

/-- `s[start:stop:step]`, for a step that is not 0. -/
def stepped (s : String) (start stop : Option Int) (step : Int) : String :=
  .ofList (listSliceBy s.toList start stop step)

/-- `s[start:stop:step]`. -/
def sliceBy (s : String) (start stop : Option Int) (step : Int) : Py String :=
  if step ≠ 0 then pure (stepped s start stop step) else throw .valueError

/-- `s[::-1]`. -/
def reverse (s : String) : String := .ofList s.toList.reverse

/-- `s * count`. -/
def times (s : String) (count : Int) : String := .ofList (listRepeat s.toList count)

/-- `separator.join(parts)`. -/
def join (separator : String) (parts : List String) : String := separator.intercalate parts

/-! ## Searching -/

/-- `part in s`. -/
def Contains (s part : String) : Prop := part.toList <:+: s.toList

instance (s part : String) : Decidable (Contains s part) := inferInstanceAs (Decidable (_ <:+: _))

/-- `s.startswith(part)`. -/
def startswith (s part : String) : Bool := part.toList.isPrefixOf s.toList

/-- `s.endswith(part)`. -/
def endswith (s part : String) : Bool := part.toList.isSuffixOf s.toList

/-- `s[start:stop]`, unless it starts after it stops: there, not even `""` is found. -/
def window (s : String) (start : Int) (stop : Int := s.length) : Option String :=
  if listPlace s.toList start ≤ min s.length (listPlace s.toList stop) then slice s start stop
  else none

/-- The places at which `part` starts in a text that begins at `place`, overlapping ones too. -/
def occurrences (part : List Char) : List Char → (place : Nat) → List Nat
  | [], place => if part = [] then [place] else []
  | c :: rest, place =>
    let later := occurrences part rest (place + 1)
    if part.isPrefixOf (c :: rest) then place :: later else later

/-- The places at which `part` starts within `s[start:stop]`. -/
def places (s part : String) (start stop : Int) : List Nat :=
  (window s start stop).elim [] (occurrences part.toList ·.toList (listPlace s.toList start))

/-- `s.find(part, start, stop)`. -/
def find (s part : String) (start : Int := 0) (stop : Int := s.length) : Int :=
  (places s part start stop).head?.elim (-1) Nat.cast

/-- `s.rfind(part, start, stop)`. -/
def rfind (s part : String) (start : Int := 0) (stop : Int := s.length) : Int :=
  (places s part start stop).getLast?.elim (-1) Nat.cast

/-- `s.index(part, start, stop)`. -/
def index (s part : String) (start : Int := 0) (stop : Int := s.length) : Py Int :=
  if 0 ≤ find s part start stop then pure (find s part start stop) else throw .valueError

/-- `s.rindex(part, start, stop)`. -/
def rindex (s part : String) (start : Int := 0) (stop : Int := s.length) : Py Int :=
  if 0 ≤ rfind s part start stop then pure (rfind s part start stop) else throw .valueError

/-! ## Splitting -/

/-- A text cut at the first `limit` separators, or at all if that is negative. The first `skip`
characters are the rest of a separator. An empty separator is found before each character. -/
def cut (separator : List Char) : List Char → (limit : Int) → (skip : Nat) → List (List Char)
  | [], limit, _ => if separator = [] ∧ limit ≠ 0 then [[], []] else [[]]
  | _ :: rest, limit, skip + 1 => cut separator rest limit skip
  | c :: rest, limit, 0 =>
    if limit ≠ 0 ∧ separator.isPrefixOf (c :: rest) then
      let later := cut separator rest (limit - 1) (separator.length - 1)
      [] :: if separator = [] then later.modifyHead (c :: ·) else later
    else (cut separator rest limit 0).modifyHead (c :: ·)

/-- `s.split(separator, limit)`, for a separator that is not empty. -/
def pieces (s separator : String) (limit : Int := -1) : List String :=
  (cut separator.toList s.toList limit 0).map .ofList

/-- `s.split(separator, limit)`. -/
def split (s separator : String) (limit : Int := -1) : Py (List String) :=
  if separator ≠ "" then pure (pieces s separator limit) else throw .valueError

/-- `s.rsplit(separator, limit)`. -/
def rsplit (s separator : String) (limit : Int := -1) : Py (List String) := do
  return ((← split (reverse s) (reverse separator) limit).map reverse).reverse

/-- `s.count(part)`. -/
def count (s part : String) : Int := (pieces s part).length - 1

/-- `s.count(part, start, stop)`. -/
def countBetween (s part : String) (start : Int) (stop : Int := s.length) : Int :=
  (window s start stop).elim 0 (count · part)

/-- `s.replace(old, new, limit)`. -/
def replace (s old new : String) (limit : Int := -1) : String := join new (pieces s old limit)

/-- `s.split()`. -/
def words (s : String) : List String :=
  ((s.toList.splitOnP Unicode.isSpace).filter (· ≠ [])).map .ofList

/-- `s.split(None, limit)`. -/
def wordsUpTo (s : String) (limit : Int) : List String :=
  if limit < 0 then words s else (go limit.toNat s.toList).map .ofList
where
  go (limit : Nat) (text : List Char) : List (List Char) :=
    match limit, text.dropWhile Unicode.isSpace with
    | _, [] => []
    | 0, rest => [rest]
    | limit + 1, rest =>
      rest.takeWhile (!Unicode.isSpace ·) :: go limit (rest.dropWhile (!Unicode.isSpace ·))

/-- `s.rsplit(None, limit)`. -/
def lastWordsUpTo (s : String) (limit : Int) : List String :=
  ((wordsUpTo (reverse s) limit).map reverse).reverse

/-- `s.splitlines(keepends)`. -/
def splitlines (s : String) (keepends : Bool := false) : List String := (go s.toList).map .ofList
where
  go : List Char → List (List Char)
    | [] => []
    | '\r' :: '\n' :: rest => (if keepends then ['\r', '\n'] else []) :: go rest
    | c :: rest =>
      let lines := go rest
      if Unicode.isLineBreak c then (if keepends then [c] else []) :: lines
      else (c :: lines.headD []) :: lines.tail

/-- `s.partition(separator)`. -/
def partition (s separator : String) : Py (String × String × String) := do
  match ← split s separator 1 with
  | [before, after] => return (before, separator, after)
  | _ => return (s, "", "")

/-- `s.rpartition(separator)`. -/
def rpartition (s separator : String) : Py (String × String × String) := do
  match ← rsplit s separator 1 with
  | [before, after] => return (before, separator, after)
  | _ => return ("", "", s)

/-! ## Trimming and padding -/

/-- Whether `strip(among)` removes `c`. -/
def strips (among : Option String) (c : Char) : Bool := among.elim (Unicode.isSpace c) (c ∈ ·.toList)

/-- `s.lstrip(among)`. -/
def lstrip (s : String) (among : Option String := none) : String :=
  .ofList (s.toList.dropWhile (strips among))

/-- `s.rstrip(among)`. -/
def rstrip (s : String) (among : Option String := none) : String :=
  reverse (lstrip (reverse s) among)

/-- `s.strip(among)`. -/
def strip (s : String) (among : Option String := none) : String := rstrip (lstrip s among) among

/-- `s.removeprefix(part)`. -/
def removeprefix (s part : String) : String :=
  if startswith s part then sliceFrom s part.length else s

/-- `s.removesuffix(part)`. -/
def removesuffix (s part : String) : String :=
  if endswith s part then slice s 0 (s.length - part.length) else s

/-- `fill`, `count` times. -/
def padding (count : Int) (fill : Char) : String := .ofList (.replicate count.toNat fill)

/-- `s.ljust(width, fill)`. -/
def ljust (s : String) (width : Int) (fill : Char := ' ') : String :=
  s ++ padding (width - s.length) fill

/-- `s.rjust(width, fill)`. -/
def rjust (s : String) (width : Int) (fill : Char := ' ') : String :=
  padding (width - s.length) fill ++ s

/-- `s.center(width, fill)`. An odd margin's extra goes left when the width is odd. -/
def center (s : String) (width : Int) (fill : Char := ' ') : String :=
  ljust (padding ((width - s.length + width % 2) / 2) fill ++ s) width fill

/-- `ljust`, `rjust` or `center` with a `fill` that is a string, and must be one character. -/
def justify (method : String → Int → Char → String) (s : String) (width : Int) (fill : String) :
    Py String := do
  return method s width (← toChar fill)

/-- `s.zfill(width)`. -/
def zfill (s : String) (width : Int) : String :=
  let sign := if startswith s "+" || startswith s "-" then 1 else 0
  slice s 0 sign ++ padding (width - s.length) '0' ++ sliceFrom s sign

/-- `s.expandtabs(size)`. -/
def expandtabs (s : String) (size : Int := 8) : String :=
  let step := fun (out, column) c =>
    if c = '\t' then (out ++ padding (if 0 < size then size - column % size else 0) ' ', 0)
    else (out.push c, if c = '\n' ∨ c = '\r' then 0 else column + 1)
  (s.toList.foldl step ("", (0 : Int))).1

/-! ## Cases -/

/-- Each character rewritten, in view of its neighbours on both sides, nearest first. -/
def rewrite (rule : List Char → Char → List Char → List Char) (before : List Char) :
    List Char → List Char
  | [] => []
  | c :: after => rule before c after ++ rewrite rule (c :: before) after

/-- `s.lower()`. -/
def lower (s : String) : String := .ofList (rewrite Unicode.lowerBetween [] s.toList)

/-- `s.upper()`. -/
def upper (s : String) : String := .ofList (s.toList.flatMap Unicode.upper)

/-- `s.casefold()`. -/
def casefold (s : String) : String := .ofList (s.toList.flatMap Unicode.fold)

/-- `s.capitalize()`. -/
def capitalize (s : String) : String :=
  .ofList <| rewrite (before := []) (fun before c after =>
    if before = [] then Unicode.title c else Unicode.lowerBetween before c after) s.toList

/-- `s.title()`. -/
def title (s : String) : String :=
  .ofList <| rewrite (before := []) (fun before c after =>
    if before.head?.any Unicode.isCased then Unicode.lowerBetween before c after
    else Unicode.title c) s.toList

/-- `s.swapcase()`. -/
def swapcase (s : String) : String :=
  .ofList <| rewrite (before := []) (fun before c after =>
    if Unicode.isUpper c then Unicode.lowerBetween before c after
    else if Unicode.isLower c then Unicode.upper c else [c]) s.toList

/-! ## Classes -/

/-- `s` is not empty, and its characters all pass the test. -/
def consistsOf (test : Char → Bool) (s : String) : Bool := s ≠ "" && s.toList.all test

def isalpha (s : String) : Bool := consistsOf Unicode.isAlpha s
def isalnum (s : String) : Bool := consistsOf Unicode.isAlnum s
def isdecimal (s : String) : Bool := consistsOf Unicode.isDecimal s
def isdigit (s : String) : Bool := consistsOf Unicode.isDigit s
def isnumeric (s : String) : Bool := consistsOf Unicode.isNumeric s
def isspace (s : String) : Bool := consistsOf Unicode.isSpace s
def isascii (s : String) : Bool := s.toList.all (·.toNat < 128)
def isprintable (s : String) : Bool := s.toList.all Unicode.isPrintable

def islower (s : String) : Bool :=
  s.toList.any Unicode.isLower && !s.toList.any fun c => Unicode.isUpper c || Unicode.isTitle c

def isupper (s : String) : Bool :=
  s.toList.any Unicode.isUpper && !s.toList.any fun c => Unicode.isLower c || Unicode.isTitle c

def istitle (s : String) : Bool :=
  s.toList.any Unicode.isCased && ((' ' :: s.toList).zip s.toList).all fun (before, c) =>
    !Unicode.isCased c || Unicode.isCased before == Unicode.isLower c

def isidentifier (s : String) : Bool :=
  s.toList.head?.any (Unicode.has Unicode.identifierStartBit) &&
    s.toList.tail.all (Unicode.has Unicode.identifierBit)

/-! ## Code points and bytes -/

/-- `str.maketrans(old, new, deleted)`. -/
def maketrans (old new : String) (deleted : String := "") : Py (Dict Int (Option Int)) := do
  let pairs ← zipStrict (chars old) (chars new)
  return .ofList <| pairs.map (fun (a, b) => (codePoint a, some (codePoint b))) ++
    (chars deleted).map (codePoint ·, none)

/-- `s.translate(table)`. -/
def translate (s : String) (table : Dict Int (Option Int)) : Py String := do
  let codes := (chars s).filterMap fun c => table.getD (codePoint c) (codePoint c)
  check (∀ code ∈ codes, 0 ≤ code ∧ code < 0x110000) .valueError
  return join "" (← codes.mapM chr)

/-- `s.encode()`. -/
def encode (s : String) : List Int := (s.toList.flatMap String.utf8EncodeChar).map (·.toNat)

end Str

/-- `bytes(values)`. -/
def bytes (values : List Int) : Py (List Int) :=
  if ∀ value ∈ values, 0 ≤ value ∧ value < 256 then pure values else throw .valueError

/-- `data.decode()`. -/
def decode (data : List Int) : Py String :=
  unwrap (String.fromUTF8? (data.map (·.toNat.toUInt8)).toByteArray) (.other "UnicodeDecodeError")

end Bowsim.Py
