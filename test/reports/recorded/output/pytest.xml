<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="1" skipped="2" tests="7" time="0.086" timestamp="2026-12-25T12:18:52.012991+00:00" hostname="host"><testcase classname="test_sums" name="test_doubles[1]" time="0.002" /><testcase classname="test_sums" name="test_doubles[2]" time="0.001" /><testcase classname="test_sums" name="test_doubles[3]" time="0.001" /><testcase classname="test_sums.TestSums" name="test_carries" time="0.001"><failure message="assert (5 + 5) == 11">self = &lt;test_sums.TestSums object at 0x7fd9cdfed6d0&gt;

    def test_carries(self):
        print("99 passed in 0.01s")
&gt;       assert 5 + 5 == 11
E       assert (5 + 5) == 11

test_sums.py:17: AssertionError</failure></testcase><testcase classname="test_sums" name="test_stores" time="0.001"><error message="failed on setup with &quot;RuntimeError: no database&quot;">@pytest.fixture
    def database():
&gt;       raise RuntimeError("no database")
E       RuntimeError: no database

test_sums.py:6: RuntimeError</error></testcase><testcase classname="test_sums" name="test_divides" time="0.000"><skipped type="pytest.skip" message="later">/sample/pytest/test_sums.py:24: later</skipped></testcase><testcase classname="test_sums" name="test_rounds" time="0.001"><skipped type="pytest.xfail" message="" /></testcase></testsuite></testsuites>