// Writes description.json: the names and types that GitLab's OpenAPI 2 description gives the routes that are listed there.
// Usage: node test/forge/gitlab/digest.js PATH/TO/gitlab/doc/api/openapi/openapi_v2.yaml
import { readFileSync, writeFileSync } from 'node:fs';
import { parse } from 'yaml';

const file = new URL('description.json', import.meta.url);
const { paths, definitions } = parse(readFileSync(process.argv[2], 'utf8'), { uniqueKeys: false });
const nameOf = (ref) => ref.replace(/^.*API_Entities_/, '');
const definitionOf = (ref) => definitions[ref.split('/').at(-1)];
/** The description calls a field a string where GitLab's source gives it no type, so that says nothing. */
const typeOf = ({ $ref, type, items }) =>
  $ref || items?.$ref ? nameOf($ref ?? items.$ref) : type === 'string' ? '' : type;
const WANTED = /^(UserBasic|Note|DiffRefs|Diff|Ci_Pipeline(Basic)?)$/;

const routes = {};
const replies = new Set(
  Object.keys(definitions)
    .map(nameOf)
    .filter((name) => WANTED.test(name)),
);
for (const route of Object.keys(JSON.parse(readFileSync(file, 'utf8')).routes)) {
  const [method, path] = route.split(' ');
  const { parameters = [], responses } = paths[`/api/v4/${path}`][method.toLowerCase()];
  const names = parameters.flatMap((it) => {
    if (it.in === 'body') return Object.keys(definitionOf(it.schema.$ref).properties);
    return it.in === 'path' ? [] : it.name;
  });
  const { schema } = responses[200] ?? responses[201];
  routes[route] = { takes: names.filter((name) => !name.includes('[')).join(' '), gives: schema && typeOf(schema) };
  if (schema) replies.add(routes[route].gives);
}

const fieldsOf = (name) =>
  Object.entries(definitions[`API_Entities_${name}`].properties).map(([key, field]) =>
    [key, typeOf(field)].filter(Boolean).join(':'),
  );
const entities = Object.fromEntries([...replies].sort().map((name) => [name, fieldsOf(name).join(' ')]));
writeFileSync(file, `${JSON.stringify({ routes, entities }, null, 2)}\n`);
