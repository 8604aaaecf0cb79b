<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="5" failures="1" errors="1" time="1.128">
  <testsuite name="sums" errors="0" failures="1" skipped="1" timestamp="2026-12-25T12:17:51" time="0.643" tests="5">
    <testcase classname="sums adds" name="sums adds" time="0.004">
    </testcase>
    <testcase classname="sums adds" name="sums adds" time="0.001">
    </testcase>
    <testcase classname="sums large doubles" name="sums large doubles" time="0">
    </testcase>
    <testcase classname="sums large carries" name="sums large carries" time="0.005">
      <failure>assert.strictEqual(received, expected)

Expected value to strictly be equal to:
  11
Received:
  10
    at Object.strictEqual (/sample/jest/sums.test.js:8:32)
    at Promise.finally.completed (/node_modules/jest-circus/build/jestAdapterInit.js:1834:28)
    at new Promise (&lt;anonymous&gt;)
    at callAsyncCircusFn (/node_modules/jest-circus/build/jestAdapterInit.js:1774:10)
    at _callCircusTest (/node_modules/jest-circus/build/jestAdapterInit.js:1167:40)
    at _runTestInContext (/node_modules/jest-circus/build/jestAdapterInit.js:1103:3)
    at runTestWithContext (/node_modules/jest-circus/build/jestAdapterInit.js:996:5)
    at _runTestsForDescribeBlockOnce (/node_modules/jest-circus/build/jestAdapterInit.js:1008:11)
    at _runTestsForDescribeBlock (/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at _runTestsForDescribeBlockOnce (/node_modules/jest-circus/build/jestAdapterInit.js:1003:11)
    at _runTestsForDescribeBlock (/node_modules/jest-circus/build/jestAdapterInit.js:824:5)
    at run (/node_modules/jest-circus/build/jestAdapterInit.js:789:3)
    at runAndTransformResultsToJestFormat (/node_modules/jest-circus/build/jestAdapterInit.js:2300:21)
    at jestAdapter (/node_modules/jest-circus/build/runner.js:111:19)
    at runTestInternal (/node_modules/jest-runner/build/index.js:247:16)
    at runTest (/node_modules/jest-runner/build/index.js:315:7)</failure>
    </testcase>
    <testcase classname="sums divides" name="sums divides" time="0">
      <skipped/>
    </testcase>
    <testcase classname="sums rounds" name="sums rounds" time="0">
    </testcase>
  </testsuite>
  <testsuite name="unloadable.test.js" errors="1" failures="0" skipped="0" timestamp="1970-01-01T00:00:00" time="0" tests="0">
    <testcase classname="Test suite failed to run" name="unloadable.test.js" time="0">
      <error>  ● Test suite failed to run

    Cannot find module &apos;./no-such-module&apos; from &apos;unloadable.test.js&apos;

    &gt; 1 | require(&apos;./no-such-module&apos;);
        | ^
      2 |

      at Resolver._throwModNotFoundError (/node_modules/jest-resolve/build/index.js:1031:11)
      at Object.require (unloadable.test.js:1:1)
</error>
    </testcase>
    <testcase classname="Test suite failed to run" name="unloadable.test.js" time="0">
      <failure>{&quot;code&quot;:&quot;MODULE_NOT_FOUND&quot;,&quot;hint&quot;:&quot;&quot;,&quot;requireStack&quot;:[&quot;/sample/jest/unloadable.test.js&quot;],&quot;siblingWithSimilarExtensionFound&quot;:false,&quot;moduleName&quot;:&quot;./no-such-module&quot;,&quot;_originalMessage&quot;:&quot;Cannot find module &apos;./no-such-module&apos; from &apos;unloadable.test.js&apos;&quot;}</failure>
    </testcase>
  </testsuite>
</testsuites>