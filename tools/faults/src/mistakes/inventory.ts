import { GROUP, MacAddress, Net } from '@plinth/api-director';
import {
  digest,
  isTerminating,
  type KubeObject,
  labelOf,
  nameOf,
  PersistentVolumeClaim,
  Pod,
  Secret,
  secretValue,
} from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { NodePolicy } from '@plinth/api-node-network';
import { MariaDbDatabase } from '@plinth/api-openstack';
import { IpPool, NAME_LABEL } from '@plinth/api-vino';
import { holdingsIn } from '../invariants/addresses';
import { generatedIn } from '../invariants/keys';
import type { Change } from '../recorder';

/** What no mistake may change, by a name for each piece. Secret values are there as digests. */
export type Inventory = ReadonlyMap<string, string>;

type Fact = readonly [name: string, value: unknown];

const isHypervisorPod = (object: KubeObject) => Pod.is(object) && labelOf(object, NAME_LABEL) !== undefined;

export const isCa = (object: KubeObject): boolean =>
  Secret.is(object) && labelOf(object, 'ca-cert') !== undefined;

const isInUse = ({ spec }: BareMetalHost) => spec?.image !== undefined || spec?.consumerRef !== undefined;

/** A restore brings these back, and nothing can make them again. */
export const isIrreplaceable = (object: KubeObject): boolean =>
  [Net, MacAddress, IpPool, VirtualMachine, PersistentVolumeClaim].some((kind) => kind.is(object)) ||
  (BareMetalHost.is(object) && isInUse(object)) ||
  generatedIn(object).length > 0;

/** Deleting one of these loses data, or stops something that runs. */
const isCostlyToDelete = (object: KubeObject) =>
  isIrreplaceable(object) || isHypervisorPod(object) || NodePolicy.is(object) || MariaDbDatabase.is(object);

function liveAddresses(object: KubeObject): Fact[] {
  const roles = Net.is(object) ? Object.values(object.spec.roleReservations ?? {}) : [];
  const left = roles.flatMap(({ reservations }) => reservations.filter(({ deleted }) => deleted));
  return holdingsIn(object).filter(([, address]) => !left.some(({ ip }) => ip === address));
}

function hostFacts(host: BareMetalHost, secrets: readonly Secret[]): Fact[] {
  const { bootMACAddress, bmc, image, consumerRef, networkData } = host.spec ?? {};
  const data = secrets.find(({ metadata }) => metadata.name === networkData?.name)?.data;
  const hostname = labelOf(host, `${GROUP}/osphostname`);
  return [
    [nameOf(host), [bootMACAddress, bmc?.address, image?.url, consumerRef?.name, hostname]],
    [`the network data of ${nameOf(host)}`, digest(data)],
  ];
}

export function inventoryOf(objects: readonly KubeObject[]): Inventory {
  const secrets = objects.filter(Secret.is);
  const facts = objects.flatMap((object): Fact[] => {
    if (BareMetalHost.is(object)) return isInUse(object) ? hostFacts(object, secrets) : [];
    if (PersistentVolumeClaim.is(object)) return [[nameOf(object), 'there']];
    if (Secret.is(object) && isCa(object))
      return [[`the CA in ${nameOf(object)}`, digest(secretValue(object, 'tls.key'))]];
    if (VirtualMachine.is(object))
      return [
        [nameOf(object), object.spec.template.spec.volumes?.flatMap(({ dataVolume }) => dataVolume ?? [])],
      ];
    return [
      ...liveAddresses(object),
      ...generatedIn(object).map(([key, value]): Fact => [`${key} of ${nameOf(object)}`, digest(value)]),
    ];
  });
  return new Map(facts.map(([name, value]) => [name, JSON.stringify(value)]));
}

export function changesBetween(before: Inventory, after: Inventory): string[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((name) => before.get(name) !== after.get(name))
    .map((name) => `${name} was ${before.get(name) ?? 'absent'}, and is ${after.get(name) ?? 'gone'}`);
}

/** What `changes` did to the objects that were in use before them. */
export function lossesIn(before: readonly KubeObject[], changes: readonly Change[]): string[] {
  const precious = new Map(before.filter(isCostlyToDelete).map((object) => [object.metadata.uid, object]));
  const losses = changes.flatMap(({ object, isGone }) => {
    const old = precious.get(object.metadata.uid);
    if (!old) return [];
    if (isGone || isTerminating(object)) return `${nameOf(object)} was deleted`;
    const isWiped =
      BareMetalHost.is(old) && BareMetalHost.is(object) && old.spec?.image?.url !== object.spec?.image?.url;
    return isWiped ? `${nameOf(object)} lost its image` : [];
  });
  return [...new Set(losses)];
}
