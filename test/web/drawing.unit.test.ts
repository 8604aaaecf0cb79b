import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { idOf, titleOf } from '../../src/config/task-naming.js';
import { draw, NODE } from '../../src/web/app/boards/layout.js';
import { filesOf } from '../../src/web/app/diff/files.js';
import { anchorAt, follow } from '../../src/web/app/diff/remarks.js';
import { distinctEnd, isGiven } from '../../src/web/app/parts/names.js';

const PATCH = `diff --git a/a b.txt b/a b.txt
index 1111111..2222222 100644
--- a/a b.txt\t
+++ b/a b.txt\t
@@ -7,3 +7,3 @@ function
 same\r
--- looks like a header
+diff --git a/x b/x
 last
\\ No newline at end of file
diff --git a/logo.png b/logo.png
new file mode 100644
index 0000000000000000000000000000000000000000..3333333333333333333333333333333333333333
GIT binary patch
literal 3
KcmZQzWC8#H2LJ>B

literal 0
HcmV?d00001

diff --git a/old.js "b/n\\tew.js"
old mode 100644
new mode 100755
similarity index 100%
rename from old.js
rename to "n\\tew.js"
diff --git a/gone b/gone
deleted file mode 100644
index 1111111..0000000
--- a/gone
+++ /dev/null
@@ -1 +0,0 @@
-é
diff --git a/empty b/empty
new file mode 100644
index 0000000..e69de29
`;

test('every kind of change in a patch is a file, with its lines numbered', () => {
  const files = filesOf(PATCH);
  expect(files.map(({ path, notes }) => [path, ...notes])).toEqual([
    ['a b.txt'],
    ['logo.png', 'new', 'binary'],
    ['n\tew.js', 'renamed from old.js', 'mode 100644 to 100755'],
    ['gone', 'deleted'],
    ['empty', 'new'],
  ]);
  expect(files[0].lines).toEqual([
    { kind: 'hunk', text: '@@ -7,3 +7,3 @@' },
    { kind: 'same', text: 'same', old: 7, new: 7 },
    { kind: 'removed', text: '-- looks like a header', old: 8 },
    { kind: 'added', text: 'diff --git a/x b/x', new: 8 },
    { kind: 'same', text: 'last', old: 9, new: 9 },
    { kind: 'note', text: ' No newline at end of file' },
  ]);
  expect(filesOf('')).toEqual([]);
});

test('a graph has each task inside it, right of its needs and clear of the others', () => {
  const nameOf = (index) => ['constructor', '__proto__'][index] ?? `T-${index}`;
  const boards = fc
    .array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 10 })
    .map((all) =>
      all.map((needs, at) => ({ id: nameOf(at), needs: at ? [...new Set(needs.map((n) => nameOf(n % at)))] : [] })),
    );
  const isSound = (tasks) => {
    const { places, width, height, edges } = draw(tasks);
    for (const { id, needs } of tasks) {
      const { x, y } = places.get(id);
      expect(Math.min(x, y, width - x - NODE.width, height - y - NODE.height)).toBeGreaterThanOrEqual(0);
      for (const need of needs) expect(x).toBeGreaterThan(places.get(need).x + NODE.width);
      const near = [...places.values()].filter(
        (it) => Math.abs(it.x - x) < NODE.width && Math.abs(it.y - y) < NODE.height,
      );
      expect(near).toHaveLength(1);
    }
    expect(edges).toHaveLength(tasks.flatMap(({ needs }) => needs).length);
  };
  fc.assert(fc.property(boards, isSound), { seed: 1, numRuns: 40 });
});

test.each([
  ['lines are added above', 'a b c', 2, 'x y a b c', 4],
  ['all around it changes', 'a b c', 2, 'b x y', 1],
  ['its line is changed', 'a b c', 2, 'a B c', 'outdated'],
  ['a twin takes its number', 'f a } g b }', 3, 'h c } f a } g b }', 6],
  ['it is deleted, and a twin stays', 'f a } g b }', 3, 'g b }', 'outdated'],
  ['nothing changes', '} } } } } } } } }', 5, '} } } } } } } } }', 5],
])('a comment follows its line when %s', (_, before, number, after, expected) => {
  const linesOf = (text) => text.split(' ').map((text, at) => ({ kind: 'added', text, new: at + 1 }));
  const comment = { path: 'file', ...anchorAt(linesOf(before), number - 1) };
  const { isOutdated, line } = follow(comment, [{ path: 'file', lines: linesOf(after) }]);
  expect(isOutdated ? 'outdated' : line.new).toBe(expected);
});

test('an id is hidden only if Gaffer made it up', () => {
  for (const prompt of ['Fix it', 'Réparer l’été', '週を数える', 'Count the durations in working days, and say so']) {
    expect([prompt, isGiven({ id: idOf(prompt), title: titleOf(prompt) })]).toEqual([prompt, false]);
  }
  for (const id of ['PAY-1234567', 'pay-12345678', 'bd-a3f8e9c1']) {
    expect([id, isGiven({ id, title: 'Pay the bills of this month and of the last' })]).toEqual([id, true]);
  }
});

test('a repository is named by as much of its path as tells it from the others', () => {
  const all = ['/a/work/app', '/b/work/app', '/a/home/app', '/a/lib', '/app'];
  expect(all.map((path) => distinctEnd(path, all))).toEqual(['a/work/app', 'b/work/app', 'home/app', 'lib', 'app']);
});
