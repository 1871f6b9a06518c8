import Lean

/-! Prints the words in Lean's token table, which no identifier may be. -/

open Lean Parser in
run_meta do
  let tokens := (getTokenTable (← getEnv)).values
  let words := tokens.filter fun token => isIdFirst token.front && token.all isIdRest
  IO.println ("\n".intercalate (words.qsort (· < ·)).toList)
