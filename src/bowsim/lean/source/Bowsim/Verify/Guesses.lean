import Bowsim.Verify.Formulas

/-!
# What a loop says of itself

The annotations are read from the head of a loop's body. Bounds and measures are guessed from its
form; a guess is used only once it is proved.
-/

namespace Bowsim.Py.Verify

open Lean Meta

/-- A place in the Python. It is known only in code that is printed with `Py.located`. -/
structure Place where
  line : Nat := 0
  text : String := ""
  deriving Inhabited

/-- The place that `Py.located` or `Obligation` is given. -/
def Place.read (line text : Expr) : Place :=
  ⟨(line.nat?.orElse fun _ => line.rawNatLit?).getD 0, if let .lit (.strVal s) := text then s else ""⟩

/-- `goal`, labelled. -/
def obligation (kind : String) (place : Place) (goal : Expr) : Expr :=
  mkApp4 (.const ``Obligation []) (toExpr kind) (toExpr place.line) (toExpr place.text) goal

/-- What stands at the head of a loop's body, or of a function. -/
structure Head where
  invariants : Array (Place × Expr) := #[]
  measure : Option (Place × Expr) := none
  /-- The conditions under which the loop goes on. -/
  tests : Array Expr := #[]

/-- Read the head of a body, as far as its first loop or choice. -/
partial def readHead (defs : Transparent) (body : Expr) (head : Head := {}) : MetaM Head := do
  let leaves (arm : Expr) : MetaM Bool := do
    let arm ← expose defs arm
    return arm.isAppOf ``Pure.pure && arm.appArg!.isAppOf ``ForInStep.done
  match_expr ← expose defs body with
  | ite _ test _ yes no =>
    if ← leaves no then readHead defs yes { head with tests := head.tests.push test }
    else if ← leaves yes then readHead defs no { head with tests := head.tests.push (mkNot test) }
    else return head
  | Bind.bind _ _ _ _ first rest =>
    let mut first ← expose defs first primitives
    let mut place : Place := {}
    if let (``located, #[_, line, text, run]) := first.getAppFnArgs then
      (place, first) := (.read line text, ← expose defs run primitives)
    let next (head : Head) := readHead defs (rest.beta #[.const ``Unit.unit []]) head
    match_expr first with
    | invariant holds => next { head with invariants := head.invariants.push (place, holds) }
    | decreases measure =>
      let measure ← if measure.isAppOf ``value then (·.1) <$> gives defs measure.appArg!
        else pure measure
      next { head with measure := (place, measure) }
    | ForIn.forIn _ _ _ _ _ _ _ _ => return head
    | _ =>
      let some (result, _) ← observing? (gives defs first) | return head
      readHead defs (rest.beta #[result]) head
  | _ => return head

/-- The size of a number, a list or a string, as an integer. -/
def size? (e : Expr) : MetaM (Option Expr) := do
  match (← whnfR (← inferType e)).getAppFn.constName? with
  | ``Int => return e
  | ``Nat => return mkIntNatCast e
  | ``List => return mkIntNatCast (← mkAppM ``List.length #[e])
  | ``String => return mkIntNatCast (← mkAppM ``String.length #[e])
  | _ => return none

/-- A test that keeps a loop going while `low + gap ≤ high`, or with no gap while they differ. -/
structure Comparison where
  (low high : Expr)
  gap : Option Nat

/-- The comparisons that a loop's tests are made of. -/
partial def comparisons (test : Expr) : MetaM (Array Comparison) := do
  let rec parts (e : Expr) : MetaM (Array Comparison) := do
    let compare (low high : Expr) (gap : Option Nat) := do
      let (some low, some high) := (← size? low, ← size? high) | return #[]
      return #[⟨low, high, gap⟩]
    match_expr e with
    | And a b => return (← parts a) ++ (← parts b)
    | Or a b => return (← parts a) ++ (← parts b)
    | LT.lt _ _ a b => compare a b (some 1)
    | LE.le _ _ a b => compare a b (some 0)
    | Not denied =>
      let some (_, a, b) := denied.eq? | return #[]
      compare a b none
    | _ => return #[]
  parts (← simp (← tidy test) (← Simp.Context.mkDefault)).1.expr

/-- A variable that a loop changes, with its value before the loop. -/
structure Variable where
  (now first : Expr)

/-- Bounds that loops often keep. `rounds` counts the rounds of a `for` that are done. -/
def bounds (variables : Array Variable) (tests : Array Comparison) (rounds : Option Expr) :
    MetaM (Array Expr) := do
  let mut found := #[]
  for ⟨now, first⟩ in variables do
    let (some size, some start) := (← size? now, ← size? first) | continue
    if size == now then
      found := found ++ #[mkIntLE start size, mkIntLE size start]
      if start.int?.isNone then found := found.push (mkIntLE (mkIntLit 0) size)
    else found := found.push (mkIntEq size start)
    if let some rounds := rounds then
      found := found ++ #[mkIntEq, mkIntLE].map (· size (mkIntAdd start rounds))
  let atFirst (e : Expr) := e.replaceFVars (variables.map (·.now)) (variables.map (·.first))
  for ⟨low, high, gap⟩ in tests do
    let weaker := match gap with
      | some 0 => #[mkIntLE low (mkIntAdd high (mkIntLit 1))]
      | some _ => #[mkIntLE low high]
      | none => #[mkIntLE low high, mkIntLE high low]
    let unmoved := mkAnd (mkIntEq low (atFirst low)) (mkIntEq high (atFirst high))
    found := found ++ weaker.map (mkOr · unmoved)
  return found

private def sum (terms : Array Expr) : Array Expr :=
  if terms.size > 1 then #[terms[1:].foldl mkIntAdd terms[0]!] else #[]

/-- Measures for a `while`, the likeliest first. -/
def loopMeasures (variables : Array Variable) (tests : Array Comparison) : MetaM (Array Expr) := do
  let moves (e : Expr) := e.hasAnyFVar fun id => variables.any (·.now == .fvar id)
  let gaps ← (tests.filter fun test => moves test.low || moves test.high).mapM fun test => do
    let gap := mkIntSub test.high test.low
    if test.gap.isSome then return gap else return mkIntNatCast (← mkAppM ``Int.natAbs #[gap])
  return gaps ++ sum gaps ++ (← variables.filterMapM (size? ·.now))

/-- Measures for a recursion on these arguments, the likeliest first. -/
def recursionMeasures (arguments : Array Expr) : MetaM (Array Expr) := do
  let sizes ← arguments.filterMapM size?
  let (numbers, lengths) := sizes.partition arguments.contains
  let gaps := sizes.flatMap fun high => (numbers.filter (· != high)).map (mkIntSub high)
  let trees ← arguments.filterMapM fun argument => do
    let type ← whnfR (← inferType argument)
    let some name := (if type.isAppOf ``Option then type.appArg! else type).getAppFn.constName? | return none
    let some (.inductInfo type) := (← getEnv).find? name | return none
    unless type.isRec && (← size? argument).isNone do return none
    return mkIntNatCast (← mkAppM ``SizeOf.sizeOf #[argument])
  return trees ++ lengths ++ numbers ++ sum lengths ++ gaps ++ sum numbers

/-- What a loop has run over when `cursor` has reached `stop`, and what stands for it so far. -/
def soFar (stop cursor : Expr) : MetaM (Array (Expr × Expr)) := do
  let mut (stop, cursor) := (stop, cursor)
  if let (``HAdd.hAdd, #[_, _, _, _, base, extra]) := stop.getAppFnArgs then
    if extra.int?.isSome then (stop, cursor) := (base, mkIntSub cursor extra)
  unless stop.isAppOf ``Nat.cast && stop.appArg!.isAppOf ``List.length do return #[(stop, cursor)]
  let xs := stop.appArg!.appArg!
  return #[(xs, ← mkAppM ``listSlice #[xs, mkIntLit 0, cursor]), (stop, cursor)]

/-- The parts of what is wanted after a loop, each said of what the loop has done so far, and
as it stands if it only asks for a member. -/
partial def generalized (wanted : Expr) (changes : Array (Expr × Expr)) : MetaM (Array Expr) := do
  if let some (left, right) := wanted.and? then
    return (← generalized left changes) ++ (← generalized right changes)
  let changed ← changes.mapM fun (whole, part) => return (← kabstract wanted whole).instantiate1 part
  let changed := if wanted.isAppOf ``Membership.mem then #[wanted] else changed
  return changed.foldl (fun all e => if all.contains e || e.isTrue then all else all.push e) #[]

end Bowsim.Py.Verify
