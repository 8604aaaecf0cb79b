import { expect, test } from '@jest/globals';
import { excerpt } from '../../src/sandbox/settings.js';
import { readsVariable } from '../../src/sandbox/variables.js';

test.each([
  ['.npmrc', '@a:registry=https://a.test/\r\n//a.test/:_authToken=SECRET\r\n', '@a:registry=https://a.test/\n'],
  ['.yarnrc', '# note\nregistry "https://a.test"\n_auth SECRET\n', 'registry "https://a.test"\n'],
  [
    '.yarnrc.yml',
    'npmAuthToken: SECRET\nnpmScopes:\n  a:\n    npmRegistryServer: https://a.test\n    npmAuthToken: SECRET\n',
    '{"npmScopes":{"a":{"npmRegistryServer":"https://a.test"}}}',
  ],
  ['.yarnrc.yml', 'a: [', ''],
  [
    '.bunfig.toml',
    '[install]\nregistry = "https://a.test"\n[install.scopes]\nb = { token = "SECRET", url = "https://b.test" }',
    '[install]\nregistry = "https://a.test"\n',
  ],
  [
    '.config/uv/uv.toml',
    'find-links = [\n"a",\n]\n[[index]]\nurl = "https://a.test"\n[[index]]\nurl = "https://b.test"\n',
    '[[index]]\nurl = "https://a.test"\n[[index]]\nurl = "https://b.test"\n',
  ],
  ['.config/go/env', 'GOFLAGS=-tags=x\nGOPROXY=https://a:SECRET@a.test\nGOMODCACHE=/elsewhere\n', 'GOFLAGS=-tags=x\n'],
  ['.config/mise/config.toml', '[env]\nA = "SECRET"\n[tools]\nnode = "22"\n', '[tools]\nnode = "22"\n'],
  [
    '.m2/settings.xml',
    '<settings><servers>SECRET</servers><mirrors>A<!-- SECRET --></mirrors><profiles><properties>SECRET</properties></profiles></settings>',
    '<settings><mirrors>A</mirrors>\n<profiles></profiles></settings>\n',
  ],
])('of %s, the sandbox gets the settings and no secret', (name, text, inside) => {
  expect(excerpt(name, text)).toBe(inside);
});

test.each([
  ["test('a', { skip: !process.env.DB_URL }, () => {})", true],
  ["if (process.env['DB_URL'] === 'a') return", true],
  ['const { DB_URL } = process.env;', true],
  ['@pytest.mark.skipif(not os.getenv("DB_URL"), reason="")', true],
  ['if "DB_URL" not in os.environ:', true],
  ['if _, ok := os.LookupEnv("DB_URL"); !ok {', true],
  ['if std::env::var("DB_URL").is_err() { return }', true],
  ['@EnabledIfEnvironmentVariable(named = "DB_URL", matches = ".+")', true],
  ["skip unless ENV['DB_URL']", true],
  ['[ -n "$DB_URL" ] || exit 0', true],
  ["process.env.DB_URL = 'a';", false],
  ["os.environ['DB_URL'] = 'a'", false],
  ['t.Setenv("DB_URL", "a")', false],
  ['delete process.env.DB_URL;', false],
  ['run({ env: { "DB_URL": "a" } })', false],
  ['const a = process.env.DB_URL_TWO', false],
  ['// Needs no DB_URL.', false],
])('%s reads DB_URL: %s', (line, reads) => {
  expect(readsVariable(line, 'DB_URL')).toBe(reads);
});
