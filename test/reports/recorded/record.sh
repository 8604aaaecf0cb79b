#!/usr/bin/env bash
# Runs real test runners on copies of samples/, and keeps their logs and reports in output/.
# Name samples to record only those. On PATH: pytest, jest, vitest, mocha, node, cargo, cargo-nextest, gotestsum, go,
# pnpm, turbo, concurrently, phpunit, mvn, python3, rspec.
# NODE_PATH must lead to jest-junit, and Maven works offline from Debian's libsurefire-java,
# libmaven-compiler-plugin-java, libmaven-resources-plugin-java and junit4.
set -uo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$here/output"

# keep NAME: stores standard input without this machine's paths, name and Java properties.
keep() {
  sed -E -e "s#$scratch#/sample#g" -e 's#(\.\./|/)[[:alnum:]_./-]*/node_modules/#/node_modules/#g' \
    -e "s#$HOME/[[:alnum:]_./-]*#/installed#g" -e 's#hostname="[^"]*"#hostname="host"#g' \
    -e '/^ *<property name=.*\/>$/d' >"$here/output/$1"
}

# log NAME COMMAND...: runs the command in a bare environment, since runners change their output for CI and terminals.
log() { env -i PATH="$PATH" HOME="$HOME" NODE_PATH="${NODE_PATH-}" LANG=C.UTF-8 "${@:2}" 2>&1 | keep "$1"; }

record_pytest() {
  local pytest=(PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest)
  log pytest.log "${pytest[@]}" --junitxml=junit.xml
  keep pytest.xml <junit.xml
  log pytest-colour.log "${pytest[@]}" --color=yes
  log pytest-verbose.log "${pytest[@]}" -v
  log pytest-quiet.log "${pytest[@]}" -q
  log pytest-unloadable.log "${pytest[@]}" unloadable.py --junitxml=junit.xml
  keep pytest-unloadable.xml <junit.xml
  log pytest-none.log "${pytest[@]}" -k nothing --junitxml=junit.xml
  keep pytest-none.xml <junit.xml
}

record_unittest() {
  log unittest.log python3 -m unittest
  log unittest-verbose.log python3 -m unittest -v
  log pytest-subtests.log PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest
}

record_rspec() {
  log rspec.log rspec sums_spec.rb
}

record_jest() {
  log jest.log JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true jest -i --reporters=default --reporters=jest-junit
  keep jest.xml <junit.xml
  log jest-verbose.log jest -i --verbose
  log jest-colour.log FORCE_COLOR=1 jest -i
}

record_vitest() {
  log vitest.log NO_COLOR=1 vitest run --globals --reporter=default --reporter=junit --outputFile=junit.xml
  keep vitest.xml <junit.xml
  log vitest-colour.log FORCE_COLOR=1 vitest run --globals
  log vitest-verbose.log NO_COLOR=1 vitest run --globals --reporter=verbose
  log vitest.tap NO_COLOR=1 vitest run --globals --reporter=tap sums
}

record_mocha() {
  log mocha.log mocha sums.cjs
  log mocha-colour.log mocha --color sums.cjs
  log mocha.tap mocha --reporter tap sums.cjs
  log mocha.xml mocha --reporter xunit sums.cjs
}

record_node() {
  log node.tap node --test --test-reporter=tap sums.test.mjs unloadable.test.mjs
  log node.xml node --test --test-reporter=junit sums.test.mjs unloadable.test.mjs
  log node.log node --test --test-reporter=spec sums.test.mjs unloadable.test.mjs
  log node-colour.log FORCE_COLOR=1 node --test --test-reporter=spec sums.test.mjs unloadable.test.mjs
  log node-hook.tap node --test --test-reporter=tap hook.test.mjs
}

record_cargo() {
  log cargo.log cargo test --no-fail-fast
  log cargo-colour.log TERM=xterm cargo test --no-fail-fast --color always -- --color always
  log cargo-quiet.log cargo test --no-fail-fast -q
  log nextest.log cargo nextest run --no-fail-fast --retries 1
  keep nextest.xml <target/nextest/default/junit.xml
  log nextest-uncaptured.log cargo nextest run --no-fail-fast --retries 1 --no-capture
}

record_go() {
  log go.log go test ./...
  rmdir sums/tried
  log go-verbose.log go test -v ./...
  rmdir sums/tried
  log go-json.log go test -json ./...
  rmdir sums/tried
  log gotestsum.log gotestsum --junitfile junit.xml ./...
  keep gotestsum.xml <junit.xml
  rmdir sums/tried
  log gotestsum-rerun.log gotestsum --junitfile junit.xml --rerun-fails=1 --packages ./sums
  keep gotestsum-rerun.xml <junit.xml
}

record_monorepo() {
  cp "$here/samples/node/sums.test.mjs" packages/first
  cp "$here/samples/jest/sums.test.js" packages/second
  pnpm install --offline >/dev/null
  log pnpm.log pnpm --recursive --no-bail test
  log turbo.log TURBO_TELEMETRY_DISABLED=1 TURBO_NO_UPDATE_NOTIFIER=1 FORCE_COLOR=1 turbo run test --continue
  log concurrently.log concurrently 'cd packages/first && npm test' 'cd packages/second && npm test'
}

record_php() {
  log phpunit.log phpunit --log-junit junit.xml SumsTest.php
  keep phpunit.xml <junit.xml
}

record_maven() {
  cp -rL /usr/share/maven-repo "$scratch/repository"
  local mvn=(mvn --offline "-Dmaven.repo.local=$scratch/repository" test)
  log maven-colour.log "${mvn[@]}" -Dstyle.color=always
  log maven-rerun.log "${mvn[@]}" -B -Dsurefire.rerunFailingTestsCount=1
  keep surefire-sums.xml <sums/target/surefire-reports/TEST-SumsTest.xml
  keep surefire-words.xml <words/target/surefire-reports/TEST-WordsTest.xml
}

for sample in ${*:-$(ls "$here/samples")}; do
  cp -r "$here/samples/$sample" "$scratch/$sample"
  (cd "$scratch/$sample" && "record_$sample")
done
