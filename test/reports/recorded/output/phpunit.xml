<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="SumsTest" file="/sample/php/SumsTest.php" tests="6" assertions="4" errors="1" warnings="0" failures="1" skipped="1" time="0.008365">
    <testsuite name="SumsTest::testDoubles" tests="3" assertions="3" errors="0" warnings="0" failures="0" skipped="0" time="0.006198">
      <testcase name="testDoubles with data set #0" class="SumsTest" classname="SumsTest" file="/sample/php/SumsTest.php" line="7" assertions="1" time="0.006110"/>
      <testcase name="testDoubles with data set #1" class="SumsTest" classname="SumsTest" file="/sample/php/SumsTest.php" line="7" assertions="1" time="0.000068"/>
      <testcase name="testDoubles with data set #2" class="SumsTest" classname="SumsTest" file="/sample/php/SumsTest.php" line="7" assertions="1" time="0.000020"/>
    </testsuite>
    <testcase name="testCarries" class="SumsTest" classname="SumsTest" file="/sample/php/SumsTest.php" line="9" assertions="1" time="0.001137">
      <failure type="PHPUnit\Framework\ExpectationFailedException">SumsTest::testCarries
Failed asserting that 10 is identical to 11.

/sample/php/SumsTest.php:9</failure>
    </testcase>
    <testcase name="testStores" class="SumsTest" classname="SumsTest" file="/sample/php/SumsTest.php" line="11" assertions="0" time="0.000536">
      <error type="RuntimeException">SumsTest::testStores
RuntimeException: no database

/sample/php/SumsTest.php:11</error>
    </testcase>
    <testcase name="testDivides" class="SumsTest" classname="SumsTest" file="/sample/php/SumsTest.php" line="13" assertions="0" time="0.000494">
      <skipped/>
    </testcase>
  </testsuite>
</testsuites>
