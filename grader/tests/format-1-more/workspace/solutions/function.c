int next(int n) { return n + STEP; }
