"""Users' Python files, imported for their definitions and claims."""

import ast
import importlib
import importlib.util
import re
import sys
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.machinery import SourceFileLoader
from itertools import count
from pathlib import Path
from types import CodeType, ModuleType

from bowsim.core.errors import InputError

_MARK = re.compile(r"(\w+\.)?(claim|definition)\b")
_NOT_THE_USERS = [
    Path(__file__).resolve().parents[1],
    *(Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")),
]

_loaded: dict[ModuleType, bytes | None] = {}
"""The user's modules that were run from here, each with the text that its file had."""


class _FreshLoader(SourceFileLoader):
    """Compiles the text as it is now. Cached bytecode misses an edit within the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


def load_modules(paths: Iterable[Path | str]) -> list[ModuleType]:
    """Run each file once, as a module that can import the files beside it.

    They are run again if any has changed since, or a file that they imported. What a file prints
    goes to stderr. A file that fails raises ``InputError`` with its line.
    """
    if any(_text(module) != text for module, text in _loaded.items()):
        for module in _loaded:
            _forget(module)
        _loaded.clear()
    importlib.invalidate_caches()
    files = {Path(path).resolve(): Path(path) for path in paths}
    return [_load(path, shown) for path, shown in files.items()]


def is_python_file(name: Path | str) -> bool:
    """Whether the name ends in .py, in either case."""
    return Path(name).suffix.lower() == ".py"


def _text(module: ModuleType) -> bytes | None:
    path = Path(module.__file__ or "")
    return path.read_bytes() if path.is_file() else None


def _forget(module: ModuleType) -> None:
    if sys.modules.get(module.__name__) is module:
        del sys.modules[module.__name__]


def _is_users(module: ModuleType) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    if not isinstance(file, str) or not is_python_file(file):
        return False
    parents = Path(file).resolve().parents
    return not any(folder in parents for folder in _NOT_THE_USERS)


@contextmanager
def _recording() -> Iterator[None]:
    """Note the user's modules that are imported meanwhile, and cache no bytecode of them."""
    before, setting = dict(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.dont_write_bytecode = setting
        new = [module for name, module in [*sys.modules.items()] if before.get(name) is not module]
        _loaded.update({module: _text(module) for module in new if _is_users(module)})


def _load(path: Path, shown: Path) -> ModuleType:
    if not path.is_file():
        raise InputError(f"{shown}: {'is a folder' if path.is_dir() else 'no such file'}")
    if not is_python_file(path):
        raise InputError(f"{shown}: expected a Python file, whose name ends in .py")
    root, name = _place(path)
    if str(root) not in sys.path:
        sys.path.append(str(root))
    try:
        with redirect_stdout(sys.stderr), _recording():
            module = _run(path, name)
    except SyntaxError as error:
        place = shown if error.filename in (str(path), None) else error.filename
        raise InputError(f"{place}:{error.lineno or 1}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((f":{f.lineno}" for f in reversed(frames) if f.filename == str(path)), "")
        raise InputError(f"{shown}{line}: {type(error).__name__}: {error}") from error
    _refuse_repeats(path, shown)
    return module


def _refuse_repeats(path: Path, shown: Path) -> None:
    """Python keeps the second of two claims with one name, and the first would go unchecked."""
    lines: dict[str, int] = {}
    for node in ast.parse(path.read_bytes()).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            if node.name in lines:
                earlier = f"the one at line {lines[node.name]}"
                raise InputError(f"{shown}:{node.lineno}: {node.name} would replace {earlier}")
            if any(_MARK.match(ast.unparse(each)) for each in node.decorator_list):
                lines[node.name] = node.lineno


def _place(path: Path) -> tuple[Path, str]:
    """The folder above the file's package, if it is in one, and its dotted name from there."""
    root = next(folder for folder in path.parents if not (folder / "__init__.py").is_file())
    parts = [re.sub(r"\W", "_", part) for part in path.with_suffix("").relative_to(root).parts]
    return root, ".".join(parts).removesuffix(".__init__")


def _run(path: Path, wanted: str) -> ModuleType:
    names = (wanted if n == 1 else f"{wanted.replace('.', '_')}_{n}" for n in count(1))
    name = next(name for name in names if _is_free(name, path))
    known = sys.modules.get(name)
    if known and (known in _loaded or not _is_users(known)):
        return known
    spec = importlib.util.spec_from_file_location(name, path, loader=_FreshLoader(name, str(path)))
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        _forget(module)
        raise
    return module


def _is_free(name: str, path: Path) -> bool:
    """No other module has the name, so that a file called random.py hides nothing."""
    try:
        spec = importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return False
    return spec is None or (spec.origin is not None and Path(spec.origin).resolve() == path)
