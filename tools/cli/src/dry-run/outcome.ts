import { MacAddress, Net } from '@plinth/api-director';
import {
  compareText,
  DaemonSet,
  Deployment,
  groupBy,
  jsonEqual,
  type KubeObject,
  Pod,
} from '@plinth/api-kubernetes';
import { IpPool } from '@plinth/api-vino';
import { isMarker } from '@plinth/runtime';
import { healthOf } from '../health';
import { fullNameOf, keyOf, resourceOf } from '../kinds';
import { type Allocation, allocationsIn } from '../ledgers';
import { withoutStamps } from '../stamps';
import { type Difference, differences } from './differences';
import type { DryRun } from './dry-run';

export interface Change {
  readonly action: 'create' | 'change' | 'delete';
  readonly kind: string;
  readonly namespace: string | undefined;
  readonly name: string;
  readonly fields?: readonly Difference[];
}

/** `preserve` keeps the address of a host that has gone. A MAC that netconfig is yet to draw has no value. */
export type AddressChange = Omit<Allocation, 'preserved'> & {
  readonly action: 'issue' | 'free' | 'preserve';
};

export interface Forecast {
  readonly addresses: readonly AddressChange[];
  readonly objects: readonly Change[];
  /** The workloads whose pods would be replaced. */
  readonly restarts: readonly string[];
  readonly notReady: readonly { readonly object: string; readonly message: string }[];
  readonly assumptions: readonly string[];
}

/** The object without its status and the metadata that the server sets. */
const contentOf = ({ metadata: { labels, annotations, deletionTimestamp }, ...rest }: KubeObject) => ({
  ...rest,
  status: undefined,
  metadata: { labels: labels ?? {}, annotations: annotations ?? {}, deletionTimestamp },
});

function addressChanges(before: KubeObject | undefined, after: KubeObject | undefined): AddressChange[] {
  const idOf = ({ network, host, ip, mac }: Allocation) => JSON.stringify([network, host, ip ?? mac]);
  const index = (ledger: KubeObject | undefined) =>
    new Map(allocationsIn(ledger).map((allocation) => [idOf(allocation), allocation]));
  const old = index(before);
  const next = index(after);
  return [...new Map([...old, ...next])].flatMap(([id, { preserved, ...allocation }]): AddressChange[] => {
    if (!next.has(id)) return [{ action: 'free', ...allocation }];
    if (old.get(id)?.preserved === preserved) return [];
    const isDrawn = !old.has(id) && allocation.ip === undefined;
    return [
      { action: preserved ? 'preserve' : 'issue', ...allocation, mac: isDrawn ? undefined : allocation.mac },
    ];
  });
}

const isLedger = (object: KubeObject) => [Net, MacAddress, IpPool].some((kind) => kind.is(object));

/** Changes to a ledger's entries are shown as addresses, and not as fields. */
const isEntry = ({ field }: Difference) =>
  /^spec\.(roleReservations|allocatedIPs|allocatedRanges|nextMAC)/.test(field);

function changeOf(
  before: KubeObject | undefined,
  after: KubeObject | undefined,
  views: { before: unknown; after: unknown } | undefined,
): Change[] {
  const object = after ?? before;
  if (!object || isMarker(object)) return [];
  const {
    kind,
    metadata: { namespace, name },
  } = object;
  if (!before || !after) return [{ action: before ? 'delete' : 'create', kind, namespace, name }];
  const hidesData = kind === 'Secret' || kind === 'ConfigMap';
  const fields = views
    ? differences(views.before, views.after, hidesData)
    : differences(contentOf(withoutStamps(before)), contentOf(withoutStamps(after)), hidesData);
  if (before.metadata.uid !== after.metadata.uid)
    return (['delete', 'create'] as const).map((action) => ({ action, kind, namespace, name }));
  return fields.length > 0
    ? [
        {
          action: 'change',
          kind,
          namespace,
          name,
          fields: fields.filter((field) => !(isLedger(object) && isEntry(field))),
        },
      ]
    : [];
}

function restarts(before: KubeObject | undefined, after: KubeObject | undefined): boolean {
  if (!before || !after) return false;
  if (Pod.is(before)) return before.metadata.uid !== after.metadata.uid;
  const templateOf = (object: KubeObject) =>
    Deployment.is(object) || DaemonSet.is(object) ? object.spec?.template : undefined;
  const waitsForDeletion = DaemonSet.is(after) && after.spec?.updateStrategy?.type === 'OnDelete';
  return !waitsForDeletion && !jsonEqual(templateOf(before), templateOf(after));
}

function addressCaveats(addresses: readonly AddressChange[]): string[] {
  const issued = addresses.filter(({ action }) => action === 'issue');
  const contested = [
    ...groupBy(
      issued.filter(({ ip, mac }) => ip && !mac),
      ({ network }) => network,
    ),
  ]
    .filter(([, allocations]) => new Set(allocations.map(({ owner }) => owner)).size > 1)
    .map(([network]) => network);
  return contested.length > 0
    ? [`roles ask in this order. In another, the same addresses on ${contested.join(', ')} go to other hosts`]
    : [];
}

/** What the dry run has changed, for a person to read. No secret value is in it. */
export function forecastOf({ world, server, namespaces, assumed, imagined, pauses }: DryRun): Forecast {
  const touched = [...world.originals]
    .filter(([key]) => !imagined.has(key))
    .map(([key, before]) => ({ key, before, after: world.at(key) }))
    .sort((a, b) => compareText(a.key.replace(/^[^/]*/, ''), b.key.replace(/^[^/]*/, '')));
  const addresses = touched.flatMap(({ before, after }) => addressChanges(before, after));
  const ours = world
    .all()
    .filter((object) => resourceOf(object) && namespaces.includes(object.metadata.namespace ?? ''));
  return {
    addresses,
    objects: touched.flatMap(({ key, before, after }) => changeOf(before, after, server.manifests.get(key))),
    restarts: touched.flatMap(({ before, after }) =>
      after && restarts(before, after) ? fullNameOf(after) : [],
    ),
    notReady: ours.flatMap((object) => {
      const { state, message } = healthOf(object);
      return state === 'Ready'
        ? []
        : { object: fullNameOf(object), message: pauses.get(keyOf(object)) ?? message };
    }),
    assumptions: [...addressCaveats(addresses), ...assumed],
  };
}
