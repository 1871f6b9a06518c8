"""Write lean_export/ from the library. A file whose text is unchanged is left alone."""

from pathlib import Path

from bowsim.files.atomic import write_atomically
from bowsim.lean.package import package_files
from bowsim.library import library_modules
from bowsim.translate.program import translate

EXPORT = Path(__file__).parent.parent / "lean_export"

if __name__ == "__main__":
    generated = package_files(translate(library_modules()), "../src/bowsim/lean/source")
    files = {EXPORT / path: text for path, text in generated.items()}
    for stale in set((EXPORT / "Bowsim").rglob("*.lean")) - files.keys():
        stale.unlink()
    for path, text in files.items():
        if not path.exists() or path.read_text("utf-8") != text:
            write_atomically(path, text)
