import {
  choice,
  defineResource,
  integer,
  list,
  map,
  object,
  openObject,
  optional,
  optionals,
  text,
  toCrd,
  toReference,
  unchanging,
} from '.';

const Widget = defineResource({
  group: 'example.test',
  kind: 'Widget',
  plural: 'widgets',
  shortNames: ['wd'],
  versions: ['v1', 'v2'],
  description: 'A widget.',
  spec: object('', {
    name: text('Its name.', { maxLength: 9, rules: [unchanging('name')] }),
    parts: optional(
      map('Parts, a|b.', optionals('A part.', { sizes: list('Sizes.', integer('', { minimum: 1 })) })),
    ),
    mode: optional(choice('The mode.', ['on', 'off'], { default: 'on' })),
  }),
  status: openObject('Anything.', {}),
  columns: [],
});

test('one schema is served under every version, and the last is stored', () => {
  const { metadata, spec } = JSON.parse(JSON.stringify(toCrd(Widget)));
  expect(metadata.name).toBe('widgets.example.test');
  expect(Widget.apiVersion).toBe('example.test/v1');
  expect(spec.versions.map(({ name, storage }) => [name, storage])).toEqual([
    ['v1', false],
    ['v2', true],
  ]);
  expect(spec.versions[1].schema.openAPIV3Schema.properties.spec).toEqual({
    type: 'object',
    required: ['name'],
    properties: {
      name: {
        type: 'string',
        description: 'Its name.',
        maxLength: 9,
        'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'name cannot be changed' }],
      },
      parts: {
        type: 'object',
        description: 'Parts, a|b.',
        additionalProperties: {
          type: 'object',
          description: 'A part.',
          properties: {
            sizes: { type: 'array', description: 'Sizes.', items: { type: 'integer', minimum: 1 } },
          },
        },
      },
      mode: { type: 'string', description: 'The mode.', enum: ['on', 'off'], default: 'on' },
    },
  });
});

test('the reference has a row for each field, with its default and rules', () => {
  expect(
    toReference(Widget)
      .split('\n')
      .filter((line) => line.startsWith('| `')),
  ).toEqual([
    '| `spec.name` | string | required | Its name. | at most 9 characters; name cannot be changed |',
    '| `spec.parts` | map of object |  | Parts, a\\|b. |  |',
    '| `spec.parts.*.sizes` | list of integer |  | Sizes. | at least 1 |',
    '| `spec.mode` | `on`, `off` | `on` | The mode. |  |',
  ]);
});
