"""``python -m bowsim``."""

from bowsim.cli.main import main

main()
