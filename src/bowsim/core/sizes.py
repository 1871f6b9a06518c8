from bowsim.core.matching import Match as Match
