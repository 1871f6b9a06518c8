import Bowsim.Prelude.Arith
import Bowsim.Prelude.FloatClaims
import Bowsim.Prelude.FloatFunctions
import Bowsim.Prelude.FloatValues

/-!
# Floating-point numbers

`FloatFormat` is a format F(p,q), and `Fp F` is the type of its values. It is a number system, so
every definition runs in it, in the kernel too.
-/

namespace Bowsim.Fp
variable {F : FloatFormat}

instance : Arith (Fp F) where
  ofRat := F.round
  maximum := Fp.maximum
  rounds := true

instance : HasExp (Fp F) := ⟨Fp.exp⟩

instance : HasSqrt (Fp F) := ⟨Fp.sqrt⟩

end Bowsim.Fp
