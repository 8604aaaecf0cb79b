// One program for each language, new from top to bottom. Each line that its `main` never runs says so.

export const SAMPLES = {
  'main.mjs': {
    run: 'node main.mjs',
    text: `#!/usr/bin/env node
'use strict'
import assert from 'node:assert'
const twice = (a) => (b) => a * b
const unused = () => ({ é: '😀' }) // never
function empty() {}
function stub() {} // never
function onlyThrows() { throw new Error('no') } // never
class Week {
  constructor(n) { this.n = n }
  get next() {
    if (this.n > 53) throw new RangeError('too late')
    if (this.n === 52) return 1 // never
    else if (this.n < 0) {
      return 0 // never
    }
    for (const step of [1]) this.n += step
    switch (this.n) {
      case 1:
      case 2: {
        if (this.n) break
        this.n = 9 // never
      }
      default:
        this.n = 7 // never
    }
    return hoisted(this.n)
    function hoisted(n) { return n }
  }
}
empty()
assert.equal(twice(2)(new Week(1).next), 4)
`,
  },
  'main.ts': {
    run: 'TSC --strict --noUnusedLocals --noEmitOnError --types "" main.ts && node main.js',
    text: `interface Sized { size: number }
function sizeOf<T extends Sized>(it: T | undefined): number {
  if (!it) return 0; // never
  return [it].map(({ size }): number => size)[0];
}
if (sizeOf({ size: 2 }) !== 2) throw new Error('wrong');
`,
  },
  'main.py': {
    run: 'python3 main.py',
    text: `"""Weeks."""
from __future__ import annotations
import functools

def documented():
    """Does nothing."""

def stub(): pass  # never

class Week:
\tLAST = 53

\t@functools.cache
\tdef next(self, n: int) -> int:
\t\t"""The week after é😀."""
\t\tif n > self.LAST:
\t\t\traise ValueError("too late")
\t\tif n == 52: return 1  # never
\t\telif n < 0:
\t\t\tn = 0  # never
\t\ttry:
\t\t\tn += 1; n *= 1
\t\texcept TypeError:
\t\t\treturn 0  # never
\t\treturn (lambda: n)()

documented()
assert Week().next(1) == 2 and documented.__doc__ and Week.next.__doc__ and __doc__
`,
  },
  'main.go': {
    run: 'go vet main.go && go run main.go',
    text: `// Weeks.
package main

import "errors"

func empty() {}
func stub()  {} // never

func next(n int) (int, error) {
	if n > 53 {
		return 0, errors.New("too late")
	} else if n == 52 {
		return 1, nil // never
	}
outer:
	for {
		switch n {
		case 1:
			n++
			fallthrough
		case 2:
			break outer
		default:
			n = 2 // never
		}
	}
	return func() int { return n }(), nil
}

func main() {
	empty()
	if n, _ := next(1); n != 2 {
		panic("wrong")
	}
}
`,
  },
  'main.rs': {
    run: 'rustc --edition 2021 main.rs && ./main',
    text: `#![deny(warnings)]
#![forbid(unsafe_code)]
const fn last() -> i32 { 53 }
fn empty() {}
#[allow(dead_code)]
fn stub() {} // never
fn next(n: i32) -> Result<i32, String> {
    #[cfg(unix)]
    let step = |a: i32| a + 1;
    if n > last() {
        return Err("too late".into());
    } else if n == 52 {
        return Ok(1); // never
    }
    match n {
        1 => Ok(step(n)),
        2 => Ok(0), // never
        _ => unreachable!(),
    }
}
fn main() {
    empty();
    assert_eq!(next(1), Ok(2));
}
#[cfg(test)]
mod tests {
    #[test]
    fn is_no_code() { assert!(true); }
}
`,
  },
  'Main.java': {
    run: 'javac -Werror Main.java && java -ea Main',
    text: `import java.util.function.IntUnaryOperator;
public class Main {
  int n;
  Main(int n) { super(); this.n = n; }
  static void empty() {}
  static void stub() {} // never
  int next() {
    if (n > 53) throw new IllegalStateException("too late");
    if (n == 52) return 1; // never
    IntUnaryOperator step = a -> a + 1;
    Runnable nothing = () -> empty();
    nothing.run();
    switch (n) {
      case 1 -> n = step.applyAsInt(n);
      default -> n = 0; // never
    }
    return switch (n) {
      case 2 -> 2;
      default -> 0; // never
    };
  }
  public static void main(String[] words) { assert new Main(1).next() == 2; }
}
`,
  },
};
