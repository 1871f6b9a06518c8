import Bowsim.Lemmas
import Bowsim.Verify.Formulas

/-!
# Checks that cannot fail

`all(xs[k] > 0 for k in range(i))` says that each `k` is in range, too. That mostly follows from
what is known of `i`, and would only lead the closing tactics astray.
-/

namespace Bowsim.Py.Verify

open Lean Meta Lemmas

/-- A function that drops from a formula each check of an index that arithmetic settles. -/
def withoutChecks : MetaM (Expr → MetaM Simp.Result) := do
  let logic ← simpContext #[``true_and, ``and_true, ``true_or, ``implies_true, ``true_implies] true
  let lengths ← simpContext (#[``InRange] ++ lengthRules)
  let settle : Simp.Simproc := fun check => do
    unless check.isAppOf ``InRange do return .continue
    let bounds := (← simp check lengths).1
    let some proof ← byArithmetic? bounds.expr | return .continue
    return .done { expr := .const ``True [], proof? := ← mkEqTrue (← bounds.mkEqMPR proof) }
  return fun e => do
    unless mentions [``InRange] e do return { expr := e }
    return (← Simp.main e logic {} { Simp.mkDefaultMethodsCore #[] with
      pre := settle >> Simp.preDefault #[] }).1

/-- `p ∨ q` as `p`, if arithmetic rules `q` out. -/
def withoutCase (e : Expr) : MetaM Simp.Result := do
  let_expr Or p q := e | return { expr := e }
  let some no ← byArithmetic? (mkNot q) | return { expr := e }
  becomes (← mkAppOptM ``or_iff_left #[q, p, no])

end Bowsim.Py.Verify
