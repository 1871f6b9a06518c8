"""Names of bowsim 0.1 for what has another name now."""

from bowsim.fast.passes import TracedLayer

Layer = TracedLayer
