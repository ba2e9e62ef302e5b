//! The recursion moves(n) = moves(n - 1), n, moves(n - 1), and then stone N to return.

fn moves(n: usize) -> String {
    if n == 0 {
        return String::new();
    }
    let fewer = moves(n - 1);
    format!("{fewer}{n}\n{fewer}")
}

fn main() {
    let n = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    println!("{}{n}", moves(n));
}
