import sys

sys.exit(42 if int(input()) <= int(sys.argv[1]) else 43)
