import sys

if input() == "1":
    open(sys.argv[3] + "nextpass.in", "w").write("2\n")
sys.exit(42)
