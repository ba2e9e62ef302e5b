import sys

print(7, flush=True)
open(sys.argv[2], "w").write("a log")
sys.exit(input() != "7")
