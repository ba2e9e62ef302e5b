"""start ROLE COUNT FOLDER... FILE ARGUMENT...: runs FILE, with modules from COUNT folders."""

import sys


def show(kind: type, error: BaseException, trace: object) -> None:
    """Prints a traceback without this file's frames."""
    while trace and trace.tb_frame.f_globals is globals():
        trace = trace.tb_next
    sys.__excepthook__(kind, error.with_traceback(trace), trace)


def guard() -> None:
    """A helper's exception is no verdict. Python exits 1 for it, or even 0 if it was in a thread."""
    import os
    import threading

    def crash(kind: type, error: BaseException, trace: object) -> None:
        show(kind, error, trace)
        sys.stderr.flush()
        os._exit(70)

    def thread_ended(end: "threading.ExceptHookArgs") -> None:
        if end.exc_type is not SystemExit or end.exc_value.code:
            crash(end.exc_type, end.exc_value, end.exc_traceback)

    sys.excepthook, threading.excepthook = crash, thread_ended


def distrust_bytecode(folders: "list[str]") -> None:
    """Python trusts a .pyc by its source's size and date, which an edit can leave as they were."""
    from importlib.machinery import SourceFileLoader
    from os import sep

    usual = SourceFileLoader.path_stats
    own = tuple(folder + sep for folder in folders)
    # Python itself, or a virtual environment, may lie below the solution's folder.
    installed = tuple(folder + sep for folder in sys.path if folder not in folders)

    def path_stats(loader: SourceFileLoader, path: str) -> "dict[str, float]":
        if path.startswith(own) and not path.startswith(installed):
            raise OSError("compile it afresh")
        return usual(loader, path)

    SourceFileLoader.path_stats = path_stats


def main() -> None:
    _, role, count, *rest = sys.argv
    folders, sys.argv = rest[: int(count)], rest[int(count) :]
    if sys.path[0] == "":
        del sys.path[0]
    sys.excepthook = show
    distrust_bytecode(folders)
    if role == "helper":
        guard()
    at = 0
    if role == "one-of-many":
        # After the standard library, or another problem's solutions/queue.py would hide a module.
        installed = [at for at, path in enumerate(sys.path) if path.endswith("-packages")]
        at = min(installed, default=len(sys.path))
    sys.path[at:at] = folders

    module = type(sys)("__main__")
    module.__file__, module.__builtins__ = sys.argv[0], sys.modules["builtins"]
    with open(module.__file__, "rb") as source:
        code = compile(source.read(), module.__file__, "exec")
    sys.modules["__start__"], sys.modules["__main__"] = sys.modules["__main__"], module
    exec(code, module.__dict__)


main()
