// Holds the scripted GitLab, and what Gaffer asks of it, to GitLab's own description of its API.
import { readFileSync } from 'node:fs';

const digest = JSON.parse(readFileSync(new URL('description.json', import.meta.url), 'utf8'));

// The OpenAPI 2 file lacks these. They are as in GitLab's pages on notes, discussions and resource label events.
const ISSUE = 'projects/{id}/issues/{issue_iid}';
const MERGE_REQUEST = 'projects/{id}/merge_requests/{merge_request_iid}';
export const ROUTES = {
  ...digest.routes,
  [`GET ${ISSUE}/notes`]: { takes: 'sort order_by', gives: 'Note' },
  [`POST ${ISSUE}/notes`]: { takes: 'body', gives: 'Note' },
  [`PUT ${ISSUE}/notes/{note_id}`]: { takes: 'body', gives: 'Note' },
  [`GET ${ISSUE}/resource_label_events`]: { takes: '', gives: 'LabelEvent' },
  [`POST ${MERGE_REQUEST}/notes`]: { takes: 'body', gives: 'Note' },
  [`GET ${MERGE_REQUEST}/discussions`]: { takes: '', gives: 'Discussion' },
  [`POST ${MERGE_REQUEST}/discussions`]: { takes: 'body position', gives: 'Discussion' },
};
const ENTITIES = {
  ...digest.entities,
  Discussion: 'id individual_note:boolean notes:Note',
  LabelEvent: 'id:integer user:UserBasic created_at resource_type resource_id:integer label:object action',
};

const TYPES = {
  integer: Number.isInteger,
  boolean: (value) => typeof value === 'boolean',
  array: Array.isArray,
  object: (value) => typeof value === 'object',
};

/** What a request and its reply have that the description does not allow. */
export function departures(route, parameters, reply) {
  const { takes, gives } = ROUTES[route];
  const known = [...takes.split(' '), 'page', 'per_page'];
  const unknown = Object.keys(parameters).filter((name) => !known.includes(name));
  return [
    ...unknown.map((name) => `${route} takes no ${name}`),
    ...(reply instanceof Object ? strays(gives, reply) : []),
  ];
}

function strays(entity, value) {
  if (Array.isArray(value)) return value.flatMap((item) => strays(entity, item));
  const fields = new Map(ENTITIES[entity].split(' ').map((field) => field.split(':')));
  return Object.entries(value).flatMap(([name, inner]) => {
    if (!fields.has(name)) return `${entity} has no ${name}`;
    const type = fields.get(name);
    if (inner === null || inner === undefined) return [];
    if (type in ENTITIES) return strays(type, inner);
    return (TYPES[type]?.(inner) ?? true) ? [] : `${entity}'s ${name} is no ${type}`;
  });
}
