import Lean

/-!
# What the kernel has accepted

`lean --run Status.lean Module…` reads the names of claims from standard input, one a line. It
prints a line of JSON for each theorem of the package that settles a claim, and for each
declaration that rests on an axiom other than Lean's three.
-/

open Lean

def standardAxioms : Array Name := #[``propext, ``Classical.choice, ``Quot.sound]

/-- Whether a module is the package's own, and not of Lean or of a package that it requires. -/
def isOwn (module : Name) : IO Bool :=
  (modToFilePath ".lake/build/lib/lean" module "olean").pathExists

/-- The format of `HoldsFor claim ⟨p, q⟩`, if that is the claim's own statement at this format. -/
def formatOf (claim : Name) (statement : Expr) : MetaM (Option (Nat × Nat)) := do
  let some (.forallE _ _ body _) := (← getConstInfo claim).value? | return none
  let format := statement.getArg! 1
  unless ← Meta.isDefEq statement (body.instantiate1 format) do return none
  let #[p, q] := (← Meta.whnf format).getAppArgs | return none
  return (·, ·) <$> (← Meta.evalNat p) <*> (← Meta.evalNat q)

/-- What a theorem of this statement says of one of the claims. -/
def verdict (claims : NameMap String) (statement : Expr) : MetaM (List (String × Json)) := do
  let about (e : Expr) (status : String) : List (String × Json) :=
    match e.consumeMData.constName?.bind claims.find? with
    | some claim => [("claim", claim), ("status", status)]
    | none => []
  if let some negated := statement.not? then return about negated "refuted"
  if let (.str _ "HoldsFor", #[claim@(.const name _), _, _, _]) := statement.getAppFnArgs then
    if let some (p, q) ← formatOf name statement then
      return about claim "proved-for-formats" ++ [("format", toJson s!"p{p}q{q}")]
  return about statement "proved"

def report (claims : NameMap String) (constant : ConstantInfo) : MetaM Unit := do
  let axioms := (← collectAxioms constant.name).filter (!standardAxioms.contains ·)
  let found ← if constant.isUnsafe then pure [] else verdict claims constant.type.consumeMData
  unless axioms.isEmpty && found.isEmpty do
    let fields := [("name", toJson constant.name), ("axioms", toJson axioms)]
    IO.println (Json.mkObj (fields ++ found)).compress

unsafe def main (modules : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  -- An extension holds the axioms of each declaration, which take minutes to collect again.
  enableInitializersExecution
  let env ← importModules (modules.toArray.map ({ module := ·.toName })) {} (loadExts := true)
  let names := (← (← IO.getStdin).readToEnd).splitOn "\n"
  let claims := names.foldl (fun claims name => claims.insert name.toName name) {}
  let context : Core.Context := { fileName := "", fileMap := default, maxHeartbeats := 0 }
  for module in env.header.moduleNames, data in env.header.moduleData do
    if ← isOwn module then
      discard <| (data.constants.forM (report claims)).toIO context { env }
