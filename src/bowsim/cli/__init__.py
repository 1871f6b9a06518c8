"""The commands. Each is imported only when it is run or listed, since start-up time matters."""

# In the order of --help: the name, and the function or `typer.Typer` as "module:attribute".
COMMANDS = {
    "export": "export:export_command",
    "run": "run:run",
    "encode": "encode:encode",
    "pairs": "pairs:pairs",
    "dedup": "dedup:dedup",
    "solve": "solve:solve",
    "precision": "precision:precision",
    "compile": "compile:compile_command",
    "check": "check:check_command",
    "prove": "prove:prove_command",
    "blueprint": "blueprint:blueprint_command",
    "lean": "lean:lean_app",
}
