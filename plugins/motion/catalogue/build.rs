//! `include_dir!` does not tell cargo about added or removed files.

fn main() {
    println!("cargo::rerun-if-changed=../../../shared/templates");
}
