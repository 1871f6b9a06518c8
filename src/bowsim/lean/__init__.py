"""From the typed tree to a Lean 4 package, and the toolchain that builds it."""
