/// ```
/// assert_eq!(sums::add(1, 1), 2);
/// ```
pub fn add(a: u32, b: u32) -> u32 {
    a + b
}

#[test]
fn adds() {
    assert_eq!(add(1, 2), 3);
}

#[test]
#[ignore]
fn divides() {}
