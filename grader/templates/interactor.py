# Plays the judge's side: stdin and stdout are joined to the solution. Print with flush=True.
#
# `interactor INPUT RESULT ANSWER` exits 0 for AC, and with sys.exit("the reason") for WA. An
# exception is its own failure. INPUT is the case's file, which holds the judge's secret.

import sys
from pathlib import Path


def play(secret: list[str]) -> None:
    raise NotImplementedError("the interactor is not written yet")


play(Path(sys.argv[1]).read_text().split())
