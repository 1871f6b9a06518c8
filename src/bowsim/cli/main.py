"""The ``bowsim`` command: turns every way of ending into a message and an exit status.

Nothing slow is imported here, so that Ctrl-C is handled from the first moment.
"""

import gc
import io
import os
import signal
import sys
import warnings

_BAD_INPUT = 2
_INTERRUPTED = 130
_BROKEN_PIPE = 141


def main() -> None:
    """Run the command line. No input ends in a traceback."""
    gc.set_threshold(50_000)  # Imports and translation make many objects that all stay alive.
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        sys.unraisablehook = lambda _: os._exit(_INTERRUPTED)  # It fell where none can catch it.
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        _run()
    except BaseException as error:
        # A library that is interrupted as it loads may raise any error in place of Ctrl-C's.
        if interrupted:
            sys.exit(_INTERRUPTED)
        # Typer turns a closed pipe into an exit.
        if isinstance(error, BrokenPipeError) or (
            isinstance(error, SystemExit) and isinstance(error.__context__, BrokenPipeError)
        ):
            _discard(1, 2)
            sys.exit(_BROKEN_PIPE)
        raise


def _run() -> None:
    from bowsim.cli.app import application
    from bowsim.core.display import printable
    from bowsim.core.errors import BowsimError

    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack a letter that we print.
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.showwarning = lambda message, *_: print(
        "warning:", printable(message), file=sys.stderr
    )
    warnings.filterwarnings(
        "default", category=UserWarning, module="bowsim"
    )  # whatever PYTHONWARNINGS says
    status = _BAD_INPUT
    try:
        try:
            application(sys.argv[1] if sys.argv[1:] else None)(prog_name="bowsim")
        finally:
            if sys.stdout is not None:
                sys.stdout.flush()
        return
    except BowsimError as error:
        message, status = str(error), error.exit_status
    except BrokenPipeError:
        raise
    except OSError as error:
        place = f"{printable(error.filename)}: " if error.filename else ""
        message = f"{place}{error.strerror or error}"
        _discard(1)
    except MemoryError:
        message = "there is not enough memory for this input; use a part of it"
    except RecursionError:
        message = "the input is nested too deeply"
    print("error:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)
    sys.exit(status)


def _discard(*descriptors: int) -> None:
    """Python flushes its streams on exit, and would report a closed pipe or full disk again."""
    for descriptor in descriptors:
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
