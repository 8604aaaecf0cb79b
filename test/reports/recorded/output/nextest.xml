<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="3" failures="1" errors="0" uuid="14f0d5fd-fdc9-46bd-b03c-387b9407287a" timestamp="2026-12-25T12:26:00.683+00:00" time="0.122">
    <testsuite name="sums" tests="1" disabled="0" errors="0" failures="0">
        <testcase name="adds" classname="sums" timestamp="2026-12-25T12:26:00.684+00:00" time="0.048">
        </testcase>
    </testsuite>
    <testsuite name="sums::large" tests="2" disabled="0" errors="0" failures="1">
        <testcase name="carries" classname="sums::large" timestamp="2026-12-25T12:26:00.684+00:00" time="0.039">
            <failure message="thread &apos;carries&apos; (5382) panicked at tests/large.rs:3:5" type="test failure with exit code 101">thread &apos;carries&apos; (5382) panicked at tests/large.rs:3:5:
assertion `left == right` failed
  left: 10
 right: 11
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <rerunFailure timestamp="2026-12-25T12:26:00.731+00:00" time="0.044" message="thread &apos;carries&apos; (5391) panicked at tests/large.rs:3:5" type="test failure with exit code 101">thread &apos;carries&apos; (5391) panicked at tests/large.rs:3:5:
assertion `left == right` failed
  left: 10
 right: 11
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
                <system-out>
running 1 test
test carries ... FAILED

failures:

failures:
    carries

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.01s

</system-out>
                <system-err>
thread &apos;carries&apos; (5391) panicked at tests/large.rs:3:5:
assertion `left == right` failed
  left: 10
 right: 11
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
            </rerunFailure>
            <system-out>
running 1 test
test carries ... FAILED

failures:

failures:
    carries

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;carries&apos; (5382) panicked at tests/large.rs:3:5:
assertion `left == right` failed
  left: 10
 right: 11
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
        <testcase name="flaky" classname="sums::large" timestamp="2026-12-25T12:26:00.775+00:00" time="0.029">
            <flakyFailure timestamp="2026-12-25T12:26:00.732+00:00" time="0.039" message="thread &apos;flaky&apos; (5390) panicked at tests/large.rs:8:5" type="test failure with exit code 101">thread &apos;flaky&apos; (5390) panicked at tests/large.rs:8:5:
assertion `left != right` failed
  left: Ok(&quot;1&quot;)
 right: Ok(&quot;1&quot;)
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
                <system-out>
running 1 test
test flaky ... FAILED

failures:

failures:
    flaky

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.00s

</system-out>
                <system-err>
thread &apos;flaky&apos; (5390) panicked at tests/large.rs:8:5:
assertion `left != right` failed
  left: Ok(&quot;1&quot;)
 right: Ok(&quot;1&quot;)
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
            </flakyFailure>
        </testcase>
    </testsuite>
</testsuites>
