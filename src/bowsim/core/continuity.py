from bowsim.core.statements import continuous as continuous
