// Holds the manual to the product: its links lead somewhere, its examples are accepted, and nothing is left out of it.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { parse } from 'smol-toml';
import { ConfigFile } from '../../src/config/schema.js';
import { packageFile } from '../../src/files/package.js';

const read = (page) => readFileSync(packageFile(page), 'utf8');
const pagesIn = (dir) =>
  readdirSync(packageFile(dir)).flatMap((name) => (name.endsWith('.md') ? `${dir}/${name}` : []));
const DOCS = pagesIn('docs');
const PAGES = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...DOCS, ...pagesIn('docs/internals')];

const flat = (node) => [node, ...(node.children ?? []).flatMap(flat)];
const nodes = new Map(PAGES.map((page) => [page, flat(fromMarkdown(read(page)))]));
const everywhere = (isWanted) =>
  PAGES.flatMap((page) =>
    nodes
      .get(page)
      .filter(isWanted)
      .map((node) => ({ page, ...node })),
  );

const commands = new Map();
for (const file of readdirSync(packageFile('src/cli/commands'))) {
  const name = file.replace('.ts', '');
  commands.set(name, (await import(`../../src/cli/commands/${name}.js`))[name]);
}

function anchorOf(heading) {
  const words = flat(heading).map(({ value = '' }) => value);
  return words
    .join('')
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
}

test('every link leads to a file, and to a heading that it has', () => {
  const broken = everywhere(({ url }) => url && !/^https?:/.test(url)).filter(({ page, url }) => {
    const [path, anchor] = url.split('#');
    const target = path ? join(dirname(page), path) : page;
    if (!anchor) return !existsSync(packageFile(target));
    return !nodes.get(target)?.some((node) => node.type === 'heading' && anchorOf(node) === anchor);
  });
  expect(broken.map(({ page, url }) => `${page}: ${url}`)).toEqual([]);
});

test('every example of gaffer.toml is accepted', () => {
  const examples = everywhere(({ lang }) => lang === 'toml');
  expect(examples.length).toBeGreaterThan(20);
  for (const { page, value } of examples) {
    expect({ page, value, faults: ConfigFile.safeParse(parse(value)).error?.issues }).toEqual({ page, value });
  }
});

test('every command in an example exists, and takes the flags that it is given', () => {
  const isCode = ({ type, lang }) => type === 'inlineCode' || lang === 'sh' || lang === 'console';
  // The changelog also names what is gone.
  const calls = everywhere(isCode)
    .filter(({ page }) => page !== 'CHANGELOG.md')
    .flatMap(({ page, value }) =>
      [...value.replace(/"[^"\n]*"/g, '""').matchAll(/(?:^|\$ |[(&] ?)gaffer ([a-z]+)([^#|&)\n]*)/gm)].map(
        ([, name, rest]) => ({ page, name, flags: rest.split(' -- ')[0].match(/(?<= )--?[a-z][a-z-]*/g) ?? [] }),
      ),
    );
  expect(calls.length).toBeGreaterThan(100);
  const unknown = calls.flatMap(({ page, name, flags }) => {
    const known = commands.get(name)?.options.flatMap(({ short, long }) => [short, long]);
    return (known ? flags.filter((flag) => !known.includes(flag)) : ['']).map((flag) => `${page}: ${name} ${flag}`);
  });
  expect(unknown).toEqual([]);
});

test('the README lists every page, and the reference has every command, flag and key', () => {
  const missing = (page, words) => words.filter((word) => !new RegExp(word).test(read(page)));
  const flags = [...commands.values()].flatMap(({ options }) => options.map(({ long }) => `${long}\\b`));
  const names = [...commands.keys()].map((name) => `gaffer ${name}\\b|## ${name}\n`);
  const keys = Object.keys(ConfigFile.shape).map((key) => `\`\\[*${key}\\]*\``);
  expect(
    missing(
      'README.md',
      DOCS.map((page) => `\\|.*\\(${page}\\)`),
    ),
  ).toEqual([]);
  expect(missing('docs/commands.md', [...names, ...flags])).toEqual([]);
  expect(missing('docs/configuration.md', keys)).toEqual([]);
});

test("the users' pages are short, and use none of the source's own words", () => {
  const pages = ['README.md', ...DOCS];
  expect(pages.flatMap((page) => read(page).split(/\s+/)).length).toBeLessThan(25_000);
  const jargon = everywhere(
    ({ type, value }) => type === 'text' && /\b(keeper|custody|seat|rider|sitting)s?\b/i.test(value),
  );
  expect(jargon.filter(({ page }) => pages.includes(page)).map(({ page, value }) => `${page}: ${value}`)).toEqual([]);
});
