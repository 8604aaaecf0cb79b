<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="6" failures="3" errors="0" time="1.414690">
	<testsuite tests="6" failures="3" time="0.005000" name="sample/sums" timestamp="2026-12-25T12:17:49Z">
		<properties>
			<property name="go.version" value="go1.19.8 linux/amd64"></property>
		</properties>
		<testcase classname="sample/sums" name="TestCarries" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestCarries&#xA;    sums_test.go:10: got 10, want 11&#xA;--- FAIL: TestCarries (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="sample/sums" name="TestFlaky" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestFlaky&#xA;    sums_test.go:16: first try&#xA;--- FAIL: TestFlaky (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="sample/sums" name="TestCarries" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestCarries&#xA;    sums_test.go:10: got 10, want 11&#xA;--- FAIL: TestCarries (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="sample/sums" name="TestDivides" time="0.000000">
			<skipped message="=== RUN   TestDivides&#xA;    sums_test.go:12: later&#xA;--- SKIP: TestDivides (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="sample/sums" name="TestAdds" time="0.000000"></testcase>
		<testcase classname="sample/sums" name="TestFlaky" time="0.000000"></testcase>
	</testsuite>
</testsuites>