<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="https://maven.apache.org/surefire/maven-surefire-plugin/xsd/surefire-test-report.xsd" name="SumsTest" time="0.098" tests="8" errors="2" skipped="1" failures="3">
  <properties>
  </properties>
  <testcase name="stores" classname="SumsTest" time="0.004">
    <error message="no database" type="java.lang.IllegalStateException">java.lang.IllegalStateException: no database
	at SumsTest.stores(SumsTest.java:11)
</error>
    <rerunError message="no database" type="java.lang.IllegalStateException">
      <stackTrace>java.lang.IllegalStateException: no database
	at SumsTest.stores(SumsTest.java:11)
</stackTrace>
    </rerunError>
  </testcase>
  <testcase name="adds" classname="SumsTest" time="0"/>
  <testcase name="flaky" classname="SumsTest" time="0">
    <flakyFailure type="java.lang.AssertionError">
      <stackTrace>java.lang.AssertionError
	at SumsTest.flaky(SumsTest.java:13)
</stackTrace>
    </flakyFailure>
  </testcase>
  <testcase name="carries" classname="SumsTest" time="0">
    <failure message="expected:&lt;11&gt; but was:&lt;10&gt;" type="java.lang.AssertionError"><![CDATA[java.lang.AssertionError: expected:<11> but was:<10>
	at SumsTest.carries(SumsTest.java:10)
]]></failure>
    <rerunFailure message="expected:&lt;11&gt; but was:&lt;10&gt;" type="java.lang.AssertionError">
      <stackTrace><![CDATA[java.lang.AssertionError: expected:<11> but was:<10>
	at SumsTest.carries(SumsTest.java:10)
]]></stackTrace>
    </rerunFailure>
  </testcase>
  <testcase name="divides" classname="SumsTest" time="0">
    <skipped/>
  </testcase>
</testsuite>