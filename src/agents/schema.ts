interface Schema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  const?: unknown;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: unknown;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
}

/** A schema cut down to the keywords that every provider documents. Gaffer checks bounds and patterns by itself. */
export function portable(schema: Schema): Schema {
  const { type, description, properties, required, additionalProperties, items, oneOf, anyOf = oneOf } = schema;
  const values = 'const' in schema ? [schema.const] : schema.enum;
  return {
    ...(type && { type }),
    ...(description && { description }),
    ...(values && { enum: values }),
    ...(anyOf && { anyOf: anyOf.map(portable) }),
    ...(items && { items: portable(items) }),
    ...(properties && { properties: mapValues(properties, portable) }),
    ...(required && { required }),
    ...(additionalProperties === false && { additionalProperties }),
  };
}

/** A schema as OpenAI's strict mode takes it: closed objects, and optional properties required but nullable. */
export function strict(schema: Schema): Schema {
  const { anyOf, items, properties, ...rest } = portable(schema);
  const property = (value: Schema, name: string) =>
    rest.required?.includes(name) ? strict(value) : nullable(strict(value));
  return {
    ...rest,
    ...(anyOf && { anyOf: anyOf.map(strict) }),
    ...(items && { items: strict(items) }),
    ...(properties && {
      properties: mapValues(properties, property),
      required: Object.keys(properties),
      additionalProperties: false,
    }),
  };
}

/** Each choice of an `anyOf` must have a type, so one is never put inside another. */
function nullable({ description, ...schema }: Schema): Schema {
  const choices = schema.anyOf ?? [schema];
  const takesNull = choices.some(({ type }) => [type].flat().includes('null'));
  return { ...(description && { description }), ...(takesNull ? schema : { anyOf: [...choices, { type: 'null' }] }) };
}

const mapValues = (schemas: Record<string, Schema>, map: (value: Schema, name: string) => Schema) =>
  Object.fromEntries(Object.entries(schemas).map(([name, value]) => [name, map(value, name)]));
