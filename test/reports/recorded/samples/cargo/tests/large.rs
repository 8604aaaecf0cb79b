#[test]
fn carries() {
    assert_eq!(sums::add(5, 5), 11);
}

#[test]
fn flaky() {
    assert_ne!(std::env::var("NEXTEST_ATTEMPT").as_deref(), Ok("1"));
}
