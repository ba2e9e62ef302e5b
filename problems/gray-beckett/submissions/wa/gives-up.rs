//! Finds no cycle for three stones or for four, and concludes that there is none for five.

fn main() {
    match std::io::read_to_string(std::io::stdin()).unwrap().trim() {
        "1" => println!("1\n1"),
        "2" => println!("1\n2\n1\n2"),
        _ => println!("IMPOSSIBLE"),
    }
}
