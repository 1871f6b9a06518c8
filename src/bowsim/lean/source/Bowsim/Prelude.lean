import Bowsim.Prelude.Arith
import Bowsim.Prelude.Continuity
import Bowsim.Prelude.Field
import Bowsim.Prelude.Float
import Bowsim.Prelude.FloatHardware
import Bowsim.Prelude.Fold
import Bowsim.Prelude.Hardware
import Bowsim.Prelude.Index
import Bowsim.Prelude.Integers
import Bowsim.Prelude.Lists
import Bowsim.Prelude.Mat

/-!
# The prelude

The hand-written counterparts of the Python primitives. Every generated definition rests on these.
-/
