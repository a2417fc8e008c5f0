import { hash } from 'node:crypto';
import {
  isList,
  isRecord,
  jsonEqual,
  type KubeObject,
  Secret,
  secretValue,
  sortedEntries,
} from '@plinth/api-kubernetes';
import { RESOURCES } from '@plinth/cli/apps';
import { holdingsIn, MAC } from './invariants/addresses';
import { generatedIn } from './invariants/keys';
import { keyOf } from './recorder';

/** The state of a run, without the fields that differ between two correct runs. */
export type Snapshot = Readonly<Record<string, unknown>>;

/** The mark that someone else puts on a child. */
export const FOREIGN_ANNOTATION = 'example.org/foreign';

/** Short-lived kinds are left out. Their effects show in the other objects. */
const PASSING_KINDS = ['Event', 'Job', 'Pod'];

const INCIDENTAL_FIELDS = new Set([
  'uid',
  'resourceVersion',
  'generation',
  'observedGeneration',
  'clusterIP',
  'clusterIPs',
  'nextMAC',
  'passwordVersion',
  'deployment.kubernetes.io/revision',
  'deprecated.daemonset.template.generation',
  FOREIGN_ANNOTATION,
]);

const INCIDENTAL_TEXTS: readonly [RegExp, string][] = [
  [/-----BEGIN[^]*-----END[^\n]*/g, '<PEM>'],
  [/\d{4}-\d\d-\d\dT[\d:.]+Z/g, '<time>'],
  [/\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/g, '<UID>'],
  [/\b[0-9a-f]{32}([0-9a-f]{32})?\b/g, '<digest or id>'],
  [/-(config-data|scripts)-[0-9a-f]{10}\b/g, '-$1-<revision>'],
  [/\b(keystone|placement)_[0-9a-f]{4}\b/g, '<database user>'],
  [/\b(control-\d+)-[0-9a-f]{4}\b/g, '$1-<disk>'],
  [/\beyJ[\w.-]{40,}/g, '<token>'],
  [/127\.0\.0\.1:\d+(\/replicas\/\d+)?/g, '<address>'],
  [/run-\d{4}/g, '<namespace>'],
];

/** These are settings, even where they spell the first address that was issued. */
const RANGE_FIELDS = [
  'macPrefix',
  'allocationStart',
  'staticAllocationStart',
  'dhcpAllocationStart',
  'ranges',
];
const ADDRESS = new RegExp(
  `(?<!(?:${RANGE_FIELDS.join('|')}): ")(?:\\b10(?:\\.\\d+){3}\\b|${MAC.source})`,
  'g',
);

function content(object: KubeObject): unknown {
  if (Secret.is(object))
    return {
      ...object,
      data: Object.fromEntries(Object.keys(object.data ?? {}).map((key) => [key, secretValue(object, key)])),
    };
  return RESOURCES.some((resource) => resource.is(object)) ? object : { ...object, status: undefined };
}

const fingerprintOf = (authorizedKey: string) =>
  hash('sha256', Buffer.from(authorizedKey.split(' ')[1] ?? '', 'base64'), 'base64').replace(/=+$/, '');

/**
 * Two things show the way that was taken. The state dialect keeps each earlier state as a false condition, and only pods
 * that replace others have to prove their login.
 */
const isSignificant = (item: unknown, field: string) =>
  !isRecord(item) ||
  (field === 'conditions'
    ? item.status === 'True' || item.type === 'Ready'
    : item.name !== 'PLINTH_MUST_LOG_IN');

/**
 * Which address a host gets depends on who asked first, and keys are random. So each is replaced by the name of its
 * place in a ledger or a Secret, and a copy that does not match its source still shows as a difference.
 */
export function snapshotOf(objects: readonly KubeObject[], outside: Snapshot): Snapshot {
  const addresses = new Map(objects.flatMap(holdingsIn).map(([slot, address]) => [address, `<${slot}>`]));
  const keys = objects.flatMap((object) =>
    generatedIn(object).flatMap(([key, value]) => {
      const name = `<${key} of ${object.metadata.name}>`;
      const forms = key === 'authorized_keys' ? [value, fingerprintOf(value)] : [value];
      return forms.map((form) => [form, name] as const);
    }),
  );
  function plainText(text: string): string {
    const named = keys
      .reduce((rest, [value, name]) => rest.replaceAll(value, name), text)
      .replace(ADDRESS, (address) => addresses.get(address) ?? address);
    return INCIDENTAL_TEXTS.reduce((rest, [pattern, name]) => rest.replace(pattern, name), named);
  }
  function plain(value: unknown, field = ''): unknown {
    if (RANGE_FIELDS.includes(field)) return value;
    if (typeof value === 'string') return plainText(value);
    if (isList(value)) {
      const items = value.filter((item) => isSignificant(item, field)).map((item) => plain(item));
      const isSet = ['conditions', 'finalizers', 'allocatedIPs', 'allocatedRanges', 'entities'].includes(
        field,
      );
      return isSet ? items.map((item) => JSON.stringify(item)).sort() : items;
    }
    if (!isRecord(value)) return value;
    const fields = sortedEntries(value)
      .filter(([name]) => !INCIDENTAL_FIELDS.has(name))
      .map(([name, inner]) => [plainText(name), plain(inner, name)] as const)
      .filter(([name, inner]) => inner !== undefined && !(name === 'annotations' && jsonEqual(inner, {})));
    return Object.fromEntries(fields);
  }
  const lasting = objects.filter(({ kind }) => !PASSING_KINDS.includes(kind));
  const all = plain({
    ...outside,
    // Revisions differ only in the digests of their names, so one that was left over would not show otherwise.
    secretCount: lasting.filter(Secret.is).length,
    ...Object.fromEntries(lasting.map((object) => [keyOf(object), content(object)])),
  });
  return isRecord(all) ? all : {};
}

/** Each place where `found` is not `wanted`. */
export function differences(wanted: unknown, found: unknown, path = ''): string[] {
  if (jsonEqual(wanted, found)) return [];
  if (isRecord(wanted) && isRecord(found))
    return Object.keys({ ...wanted, ...found }).flatMap((key) =>
      differences(wanted[key], found[key], path ? `${path}.${key}` : key),
    );
  const [before, after] = [wanted, found].map((value) =>
    value === undefined ? 'nothing' : JSON.stringify(value),
  );
  let same = 0;
  while (before?.[same] === after?.[same] && same < (before?.length ?? 0)) same++;
  const from = Math.max(0, same - 60);
  return [
    `${path}: ${after?.slice(from, from + 300) ?? ''}, where the undisturbed run has ${before?.slice(from, from + 300) ?? ''}`,
  ];
}
