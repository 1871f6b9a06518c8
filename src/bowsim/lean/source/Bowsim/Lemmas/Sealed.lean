import Bowsim.Lemmas.Views
import Lean.Elab.Command

/-!
# Definitions that are known by their lemmas alone

To see whether two terms differ, `grind` unfolds them as far as it can. On a slice or a string that
takes longer than the whole of a proof.
-/

namespace Bowsim.Lemmas

open Lean

private def sealedModules : List Name := [`Bowsim.Prelude.Fold, `Bowsim.Prelude.Integers,
  `Bowsim.Prelude.Lists, `Bowsim.Py.Dict, `Bowsim.Py.Format, `Bowsim.Py.Integers, `Bowsim.Py.Itertools,
  `Bowsim.Py.Lists, `Bowsim.Py.Order, `Bowsim.Py.Set, `Bowsim.Py.Str]

run_meta
  let header := (← getEnv).header
  let modules := (header.moduleNames.zip header.moduleData).filter (sealedModules.contains ·.1)
  let own ← (modules.flatMap (·.2.constants)).filterMapM fun constant => do
    let isPlain := (← getReducibilityStatus constant.name) matches .semireducible
    return if constant.isDefinition && isPlain && !constant.name.isInternalDetail then some constant.name else none
  for name in own ++ #[``clip, ``String.length, ``String.toList, ``String.append, ``Int.add, ``Int.sub,
      ``Int.mul, ``Int.ediv, ``Int.emod, ``Int.toNat] do
    modifyEnv (reducibilityExtraExt.addScopedEntry · `Bowsim.Lemmas.Sealed (name, .irreducible))

/-- Run a tactic that is not to unfold these definitions. -/
def sealed {α : Type} (tactic : Elab.Tactic.TacticM α) : Elab.Tactic.TacticM α := do
  pushScope
  try activateScoped `Bowsim.Lemmas.Sealed; tactic finally popScope

end Bowsim.Lemmas
