// Plays the judge's side: stdin and stdout are joined to the solution. End each line with endl.
//
// `interactor INPUT RESULT ANSWER` exits 0 for AC, 1 for WA with the reason on stderr, and 3 for
// its own failure. INPUT is the case's file, which holds the judge's secret.

#include <fstream>
#include <iostream>
using namespace std;

int main(int, char* argv[]) {
    ifstream input(argv[1]);
    cerr << "the interactor is not written yet\n";
    return 3;
}
