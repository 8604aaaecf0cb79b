import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { credentialsIn, secretsIn, secretsInFile } from '../../src/domain/secrets.js';

const holds = (...args) => fc.assert(fc.property(...args), { seed: 11 });
const valuesOf = (secrets) => secrets.map(({ value }) => value);
const generated = fc.stringMatching(/^[a-z][0-9][A-Za-z0-9]{14,38}$/);
const GITHUB = `ghp_${'a1'.repeat(18)}`;

test.each([
  ['DEPLOY_TOKEN', 'correct horse', 'correct horse'],
  ['PGPASSWORD', 'back\\nslash', 'back\\nslash'],
  ['clientSecret', ' padded-value\n', 'padded-value'],
  ['SECRET_KEY_BASE', 'only-letters', 'only-letters'],
  ['API_KEY_OPENAI', '9f8e7d6c5b4a39281706', '9f8e7d6c5b4a39281706'],
  ['DATABASE_URL', 'postgres://app:s3cret-word@db/app', 's3cret-word'],
  ['FLAGS', `--verbose --auth ${GITHUB} --quiet`, GITHUB],
  ['IDENTITY', `-----BEGIN PRIVATE KEY-----\\n${'Qz'.repeat(32)}\\n-----END PRIVATE KEY-----`, 'Qz'.repeat(32)],
])('%s holds a secret', (name, value, secret) => {
  expect(secretsIn(name, value)).toEqual([{ name, value: secret }]);
});

test.each([
  ['AWS_PROFILE', 'production'],
  ['API_TOKEN', 'short'],
  ['DB_PASSWORD', 'changeme'],
  ['NPM_TOKEN', '$OTHER_TOKEN'],
  ['DATABASE_URL', 'postgres://postgres:postgres@db/app'],
  ['TOKEN_URL', 'https://login.example.com/oauth2/token'],
  ['TOKEN_STRATEGY', 'refresh-on-every-use'],
  ['GPG_KEY_ID', '9f8e7d6c5b4a39281706'],
  ['MONKEY', 'a-long-enough-value'],
  ['GITHUB_SHA', 'ab12'.repeat(10)],
])('%s=%s holds none', (name, value) => {
  expect(secretsIn(name, value)).toEqual([]);
});

test("whatever is found is a part of the value, and too long to be anyone's ordinary code", () => {
  const part = fc.oneof(fc.string(), generated, fc.constantFrom(GITHUB, '://', ':', '@', '\n'));
  holds(fc.constantFrom('TOKEN', 'KEY_2_OF', 'OTHER'), fc.array(part), (name, parts) => {
    const value = parts.join('');
    return valuesOf(secretsIn(name, value)).every((found) => value.includes(found) && found.length >= 8);
  });
});

const FORMATS = {
  '.env': (secret) => `PORT=3000\nDB_PASSWORD=${secret} # for tests\nHOST=db.example.com\n`,
  '.envrc': (secret) => `export PORT=3000\nexport DB_PASSWORD='${secret}'\n`,
  '.npmrc': (secret) => `registry=https://npm.example.com/\n//npm.example.com/:_authToken=${secret}\n`,
  'pretty.json': (secret) => JSON.stringify({ db: { port: 5432, password: secret } }, null, 2),
  'compact.json': (secret) => JSON.stringify({ db: { port: 5432, password: secret, host: 'db.example.com' } }),
  'app.yml': (secret) => `db:\n  host: db.example.com\n  password: ${secret}\n`,
  'app.toml': (secret) => `[db]\nhost = "db.example.com"\napi-key = "${secret}"\n`,
};

test.each(Object.entries(FORMATS))('the one secret of %s is found, however the file was saved', (file, write) => {
  holds(generated, fc.constantFrom('', '\uFEFF'), fc.constantFrom('\n', '\r\n'), (secret, bom, newline) => {
    const found = secretsInFile(file, bom + write(secret).replaceAll('\n', newline));
    expect(found).toEqual([{ name: expect.stringMatching(`^[\\w-]+ in ${file}$`), value: secret }]);
  });
});

test('a key that no setting names is found by its shape, even after a very long word', () => {
  expect(secretsInFile('notes', `${'f'.repeat(2 ** 18)} ${GITHUB}`)).toEqual([
    { name: 'a key in notes', value: GITHUB },
  ]);
});

const RANDOM = 'Zk3vQ9xT7bLm2Wc8Yd4Rf6Hn1Js5Pa0EuGiO';

test.each([
  [`token: "ghp_${RANDOM}"`, 'a GitHub token'],
  [`KEY=sk-ant-api03-${RANDOM}`, 'an API key'],
  [`aws_secret_access_key = ${RANDOM}/+aB`, 'an AWS secret key'],
  [`"-----BEGIN PRIVATE KEY-----\\n${`${RANDOM}${RANDOM}\\n`.repeat(2)}-----END PRIVATE KEY-----"`, 'a private key'],
  ['class="sk-fading-circle-2-bounce-delay"', undefined],
  [`ghp_${'x'.repeat(36)} AKIAIOSFODNN7EXAMPLE sk_test_${RANDOM} sk-example-${RANDOM}`, undefined],
  ['hf_hub_download_with_Retries_and_Backoff(npm_config_fetch_retry_maxtimeout)', undefined],
  ["if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) return pem.split('-----END');", undefined],
])('in a change, %s is %s', (text, name) => {
  expect(credentialsIn(text).map((it) => it.name)).toEqual(name ? [name] : []);
});
