<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="0" skipped="0" tests="1" time="0.295" timestamp="2026-12-25T12:18:54.320260+00:00" hostname="host"><testcase classname="" name="unloadable" time="0.000"><error message="collection failure">ImportError while importing test module '/sample/pytest/unloadable.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/installed:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
unloadable.py:1: in &lt;module&gt;
    import no_such_module
E   ModuleNotFoundError: No module named 'no_such_module'</error></testcase></testsuite></testsuites>