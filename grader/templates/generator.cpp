// `generator K` prints input number K, always the same for the same K.

#include <iostream>
#include <random>
#include <string>
using namespace std;

mt19937_64 rng;

// Both ends are included. uniform_int_distribution would differ from one compiler to the next.
long long between(long long low, long long high) {
    return low + rng() % (1ULL + high - low);
}

int main(int, char* argv[]) {
    unsigned long long k = stoull(argv[1]);
    rng.seed(k);

    // Mostly small inputs: a failure on one of those is easy to read.
    int n = between(1, k % 8 == 7 ? 1000 : 10);
    cout << n << '\n';
}
