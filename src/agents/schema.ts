interface Schema {
  $schema?: string;
  $defs?: Record<string, Schema>;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  [keyword: string]: unknown;
}

/** Agents' validators know only the older dialects, in which our schemas mean the same. */
export function withoutDialect(schema: object): object {
  const { $schema: _, ...rest } = schema as Schema;
  return rest;
}

/** A schema as OpenAI's strict mode takes it: closed objects, and optional properties required but nullable. */
export function strict(schema: object): Schema {
  const { $schema: _, default: __, oneOf, anyOf = oneOf, items, properties, $defs, ...rest } = schema as Schema;
  const property = (value: Schema, name: string) =>
    rest.required?.includes(name) ? strict(value) : { anyOf: [strict(value), { type: 'null' }] };
  return {
    ...rest,
    ...($defs && { $defs: mapValues($defs, strict) }),
    ...(anyOf && { anyOf: anyOf.map(strict) }),
    ...(items && { items: strict(items) }),
    ...(properties && {
      properties: mapValues(properties, property),
      required: Object.keys(properties),
      additionalProperties: false,
    }),
  };
}

const mapValues = (schemas: Record<string, Schema>, map: (value: Schema, name: string) => Schema) =>
  Object.fromEntries(Object.entries(schemas).map(([name, value]) => [name, map(value, name)]));
