import Lean.Data.Json
import Lean.Elab.Deriving.FromToJson
import Lean.Meta.Offset
import Lean.Util.CollectAxioms

/-!
# What the kernel has accepted

`lean --run Status.lean Module…` reads JSON from standard input: the names of the `claims`, and of
the modules that are `trusted` because bowsim has just written them. It prints a line of JSON for
each theorem of the package that settles a claim, for each declaration that rests on an axiom other
than Lean's three, and for each module of the package, after those that it imports.
-/

open Lean

structure Request where
  claims : Array String
  trusted : Array String
  deriving FromJson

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

/-- Whether `py_verify` began the proof, and so showed the invariants and the measures too. -/
def isWalked (constant : ConstantInfo) : Bool :=
  let isMark (e : Expr) := e.getAppFn.constName?.bind privateToUserName? == some `Bowsim.Py.Verify.walked
  (constant.value? true).any fun proof =>
    (proof.find? fun e => e.getAppNumArgs == 1 && isMark e && e.appArg! == constant.type.consumeMData).isSome

def report (claims : NameMap String) (module : Name) (constant : ConstantInfo) : MetaM Unit := do
  let axioms := (← collectAxioms constant.name).filter (!standardAxioms.contains ·)
  -- The kernel checks neither kind for termination, and `leanchecker` passes over both.
  let counts := !constant.isUnsafe && !constant.isPartial
  let found ← if counts then verdict claims constant.type.consumeMData else pure []
  unless axioms.isEmpty && found.isEmpty do
    let fields := [("name", toJson constant.name), ("in", toJson module), ("axioms", toJson axioms),
      ("walked", toJson (isWalked constant))]
    IO.println (Json.mkObj (fields ++ found)).compress

unsafe def main (modules : List String) : IO Unit := do
  initSearchPath (← findSysroot)
  -- An extension holds the axioms of each declaration, which take minutes to collect again.
  enableInitializersExecution
  let env ← importModules (modules.toArray.map ({ module := ·.toName })) {}
    (leakEnv := true) (loadExts := true)
  let request : Request ← IO.ofExcept (Json.parse (← (← IO.getStdin).readToEnd) >>= fromJson?)
  let claims := request.claims.foldl (fun claims name => claims.insert name.toName name) {}
  let trusted := request.trusted.map (·.toName)
  let context : Core.Context := { fileName := "", fileMap := default, maxHeartbeats := 0 }
  for module in env.header.moduleNames, data in env.header.moduleData do
    if ← isOwn module then
      discard <| (data.constants.forM (report claims module)).toIO context { env }
      IO.println <| Json.compress <| Json.mkObj [
        ("module", toJson module), ("imports", toJson (data.imports.map (·.module))),
        ("replay", toJson (!trusted.contains module && !data.constants.isEmpty))]
