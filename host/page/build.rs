//! `include_dir!` cannot tell cargo that a file was added.

fn main() {
    println!("cargo::rerun-if-changed=runtime");
}
