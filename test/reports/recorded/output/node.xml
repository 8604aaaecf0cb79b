<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testsuite name="sums" time="0.011211" disabled="0" errors="0" tests="5" failures="2" skipped="2" hostname="host">
		<testcase name="adds" time="0.001569" classname="test"/>
		<testcase name="adds" time="0.000264" classname="test"/>
		<testsuite name="large" time="0.003078" disabled="0" errors="0" tests="2" failures="1" skipped="0" hostname="host">
			<testcase name="doubles" time="0.000283" classname="test"/>
			<testcase name="carries" time="0.002346" classname="test" failure="Expected values to be strictly equal:10 !== 11">
				<failure type="testCodeFailure" message="Expected values to be strictly equal:10 !== 11">
Error [ERR_TEST_FAILURE]: Expected values to be strictly equal:

10 !== 11

    at async Promise.all (index 0) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:
  
  10 !== 11
  
      at TestContext.&lt;anonymous> (file:///sample/node/sums.test.mjs:9:32)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
      at async Suite.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 10,
    expected: 11,
    operator: 'strictEqual'
  }
}
				</failure>
			</testcase>
		</testsuite>
		<testcase name="divides" time="0.000557" classname="test">
			<skipped type="skipped" message="true"/>
		</testcase>
		<testcase name="rounds" time="0.000458" classname="test" failure="not yet">
			<skipped type="todo" message="true"/>
			<failure type="testCodeFailure" message="not yet">
[Error [ERR_TEST_FAILURE]: not yet] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: not yet
      at TestContext.&lt;anonymous> (file:///sample/node/sums.test.mjs:12:45)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Suite.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: false,
    code: 'ERR_ASSERTION',
    actual: undefined,
    expected: undefined,
    operator: 'fail'
  }
}
			</failure>
		</testcase>
	</testsuite>
	<testcase name="/sample/node/unloadable.test.mjs" time="0.091749" classname="test" failure="test failed">
		<failure type="testCodeFailure" message="test failed">
[Error: test failed] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: 'test failed', exitCode: 1, signal: null }
		</failure>
	</testcase>
	<!-- tests 7 -->
	<!-- suites 2 -->
	<!-- pass 3 -->
	<!-- fail 2 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 257.585757 -->
</testsuites>
