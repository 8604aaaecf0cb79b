<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="7" failures="2" errors="0" time="0.016237287">
    <testsuite name="sums.test.mjs" timestamp="2026-12-25T12:18:56.611Z" hostname="host" tests="6" failures="1" errors="0" skipped="2" time="0.016237287">
        <testcase classname="sums.test.mjs" name="sums &gt; adds" time="0.002583034">
        </testcase>
        <testcase classname="sums.test.mjs" name="sums &gt; adds" time="0.000279735">
        </testcase>
        <testcase classname="sums.test.mjs" name="sums &gt; large &gt; doubles" time="0.000265878">
        </testcase>
        <testcase classname="sums.test.mjs" name="sums &gt; large &gt; carries" time="0.010343235">
            <failure message="Expected values to be strictly equal:

10 !== 11
" type="AssertionError">
AssertionError: Expected values to be strictly equal:

10 !== 11


- Expected
+ Received

- 11
+ 10

 ❯ sums.test.mjs:8:32
            </failure>
        </testcase>
        <testcase classname="sums.test.mjs" name="sums &gt; divides" time="0">
            <skipped/>
        </testcase>
        <testcase classname="sums.test.mjs" name="sums &gt; rounds" time="0">
            <skipped/>
        </testcase>
    </testsuite>
    <testsuite name="unloadable.test.mjs" timestamp="2026-12-25T12:18:56.618Z" hostname="host" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="unloadable.test.mjs" name="unloadable.test.mjs" time="0">
            <failure message="Cannot find module &apos;./no-such-module.mjs&apos; imported from /sample/vitest/unloadable.test.mjs" type="Error">
Error: Cannot find module &apos;./no-such-module.mjs&apos; imported from /sample/vitest/unloadable.test.mjs
 ❯ unloadable.test.mjs:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;ERR_MODULE_NOT_FOUND&apos; }
            </failure>
        </testcase>
    </testsuite>
</testsuites>
