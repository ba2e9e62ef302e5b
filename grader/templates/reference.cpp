// A second solution that is plainly right, by another method. It may be ten times as slow.

#include <iostream>
using namespace std;

int main() {
    cerr << "the reference is not written yet\n";
    return 3;
}
