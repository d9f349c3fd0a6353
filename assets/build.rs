//! Makes cargo rebuild the package when a sample's file changes, which the embedding macro cannot tell it.

fn main() {
    println!("cargo::rerun-if-changed=.");
}
