// {{title}}

#include <bits/stdc++.h>
using namespace std;

int main() {
    // endl sends each line at once, as a dialogue needs.
    long long n;
    cin >> n;
    cout << n << endl;
}
