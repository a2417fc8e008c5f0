import { isLabelValue, isNamespaceName, isObjectName, type KubeObject } from '@plinth/api-kubernetes';
import type { Resource } from '@plinth/api-schema';
import { recordAt, textAt } from '../paths';
import { conform, type Fault } from './structure';

export type { Fault };

const text = { type: 'string' };
const textMap = { type: 'object', additionalProperties: text };

/** What `kubectl get` adds, and an apply takes no notice of. */
const SERVER_FIELDS = [
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'ownerReferences',
  'selfLink',
  'generateName',
];

const METADATA = {
  type: 'object',
  required: ['name'],
  properties: {
    ...Object.fromEntries(SERVER_FIELDS.map((name) => [name, {}])),
    name: text,
    namespace: text,
    labels: textMap,
    annotations: textMap,
    finalizers: { type: 'array', items: text },
  },
};

function isQualifiedName(key: string): boolean {
  const [name = '', prefix, ...rest] = key.split('/').reverse();
  return (
    name !== '' && isLabelValue(name) && (prefix === undefined || isObjectName(prefix)) && rest.length === 0
  );
}

function namingFaults(metadata: unknown): Fault[] {
  const fault = (message: string, ...path: string[]) => [{ path: ['metadata', ...path], message }];
  const name = textAt(metadata, 'name');
  const namespace = textAt(metadata, 'namespace');
  const WORD =
    'at most 63 letters, digits, hyphens, underscores and dots, with a letter or digit at each end';
  return [
    name !== undefined && !isObjectName(name)
      ? fault('must be lower-case letters, digits, hyphens and dots, at most 253', 'name')
      : [],
    namespace && !isNamespaceName(namespace)
      ? fault('must be lower-case letters, digits and hyphens, at most 63', 'namespace')
      : [],
    ...Object.entries(recordAt(metadata, 'labels')).map(([key, value]) =>
      isQualifiedName(key) && (typeof value !== 'string' || isLabelValue(value))
        ? []
        : fault(`its name and its value must each be ${WORD}`, 'labels', key),
    ),
    ...Object.keys(recordAt(metadata, 'annotations')).map((key) =>
      isQualifiedName(key.toLowerCase()) ? [] : fault(`its name must be ${WORD}`, 'annotations', key),
    ),
  ].flat();
}

/** What the API server would make of an object of one of our kinds: the object with its defaults, and why it would refuse it. */
export function admit(
  { group, definition }: Resource,
  given: object,
  old?: KubeObject,
): { object: object; faults: Fault[] } {
  const apiVersion = { ...text, enum: definition.versions.map((version) => `${group}/${version}`) };
  const schema = {
    type: 'object',
    required: ['metadata', 'spec'],
    properties: { apiVersion, kind: text, metadata: METADATA, spec: definition.spec, status: {} },
    'x-kubernetes-validations': definition.rules,
  };
  const faults: Fault[] = [];
  const object = recordAt(conform(schema, given, old, [], faults));
  return { object, faults: [...namingFaults(object.metadata), ...faults] };
}
