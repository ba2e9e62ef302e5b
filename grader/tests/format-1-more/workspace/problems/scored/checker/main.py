import sys

open(sys.argv[3] + "score.txt", "w").write(sys.argv[4])
sys.exit(42 if input() == open(sys.argv[1]).read().strip() else 43)
