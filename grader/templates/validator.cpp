// Exits 0 if the input on stdin meets the statement.

#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>
using namespace std;

void require(bool holds, const string& complaint) {
    if (holds) return;
    cerr << complaint << '\n';
    exit(1);
}

// A line of `count` numbers from `low` to `high`, with one space between them.
vector<long long> read_numbers(size_t count, long long low, long long high) {
    string line, plain;
    require(bool(getline(cin, line)), "a line is missing");
    istringstream words(line);
    vector<long long> found;
    for (long long n; words >> n; found.push_back(n)) {
        require(low <= n && n <= high, to_string(n) + " is out of range");
        plain += (found.empty() ? "" : " ") + to_string(n);
    }
    require(found.size() == count && line == plain, "expected " + to_string(count) + " numbers");
    return found;
}

int main() {
    // No input passes until the statement's counts and bounds replace these.
    read_numbers(1, 1, 0);
    require(cin.peek() == EOF, "the input goes on too long");
}
