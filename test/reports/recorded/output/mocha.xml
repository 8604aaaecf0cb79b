<testsuite name="Mocha Tests" tests="6" failures="0" errors="1" skipped="2" timestamp="Fri, 25 Dec 2026 12:18:49 GMT" time="0.008">
<testcase classname="sums" name="adds" file="/sample/mocha/sums.cjs" time="0"/>
<testcase classname="sums" name="adds" file="/sample/mocha/sums.cjs" time="0"/>
<testcase classname="sums" name="divides" file="/sample/mocha/sums.cjs" time="0"><skipped/></testcase>
<testcase classname="sums" name="rounds" file="/sample/mocha/sums.cjs" time="0"><skipped/></testcase>
<testcase classname="sums large" name="doubles" file="/sample/mocha/sums.cjs" time="0"/>
<testcase classname="sums large" name="carries" file="/sample/mocha/sums.cjs" time="0.002"><failure>Expected values to be strictly equal:

10 !== 11


      + expected - actual

      -10
      +11
      
AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:

10 !== 11

    at Context.&#x3C;anonymous&#x3E; (sums.cjs:8:32)
    at process.processImmediate (node:internal/timers:483:21)</failure></testcase>
</testsuite>
