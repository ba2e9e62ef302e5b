// Decides whether an output is right. Edit main: as it is, only the stored answer passes.
//
// `checker INPUT OUTPUT ANSWER` exits 0 for AC, 1 for WA and 3 for its own failure.
// A reason that starts with `line N:` makes the report show that line of the output.

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
using namespace std;

[[noreturn]] void reject(const string& reason) {
    cerr << reason << '\n';
    exit(1);
}

int main(int, char* argv[]) {
    ifstream input(argv[1]), output(argv[2]), answer(argv[3]);
    if (answer.peek() == EOF) {
        cerr << "this checker needs an answer until it is edited\n";
        return 3;
    }

    string expected, got;
    while (answer >> expected) {
        if (!(output >> got)) reject("the output ends too soon");
        if (got != expected) reject("expected " + expected + ", got " + got);
    }
    if (output >> got) reject("the output goes on too long");
}
