import { createHash } from 'node:crypto';
import { ADDRESS_DIFFERS, type HostStatus } from '@plinth/api-director';
import {
  annotationOf,
  isRecord,
  type KubeObject,
  type Labels,
  nameOf,
  own,
  parsedJson,
  sortedEntries,
} from '@plinth/api-kubernetes';
import { awaiting, type Cause, listSome, type Outcome, stalled } from '@plinth/conditions';
import type { Access } from '../guest/access';

// A guest reads its cloud-init data once. So what it was given is recorded on its VM or BareMetalHost, where it also
// outlasts a restore without status.

export const ADDRESSES = 'plinth.internal/guest-addresses';
export const SSH_KEYS = 'plinth.internal/guest-ssh-keys';

/** Set by a person to confirm that the machine now has the addresses in the status, and no others. It is removed once read. */
export const READDRESSED = 'plinth.internal/readdressed';

export const RECORD_ANNOTATIONS = [ADDRESSES, SSH_KEYS, READDRESSED];

export interface MachineRecord {
  /** By subnet. */
  readonly addresses: Labels;
  /** Unknown for a machine that was provisioned without a record. */
  readonly sshKeys: string | undefined;
}

function parseAddresses(text: string | undefined): Labels | undefined {
  const parsed = parsedJson(text);
  if (!isRecord(parsed)) return undefined;
  return Object.fromEntries(Object.entries(parsed).map(([subnet, address]) => [subnet, String(address)]));
}

/** The record of a machine that has booted. It is taken to have any subnet that its entry has gained since. */
export function recordOf(machine: KubeObject | undefined, entry: HostStatus | undefined): MachineRecord {
  const recorded = (machine && parseAddresses(annotationOf(machine, ADDRESSES))) ?? entry?.heldAddresses;
  return {
    addresses: { ...entry?.ipaddresses, ...(machine && isReaddressed(machine) ? {} : recorded) },
    sshKeys: machine ? annotationOf(machine, SSH_KEYS) : entry?.sshKeys,
  };
}

export const isReaddressed = (machine: KubeObject): boolean => annotationOf(machine, READDRESSED) === 'true';

/** As `ssh-keygen -l` shows it. Every public key's encoding starts with three zero bytes. */
function fingerprint(authorizedKey: string): string {
  const encoded = authorizedKey.split(/\s+/).find((word) => word.startsWith('AAAA')) ?? '';
  const sum = createHash('sha256').update(Buffer.from(encoded, 'base64')).digest('base64');
  return `SHA256:${sum.replace(/=+$/, '')}`;
}

/** The record of a machine that is about to boot. */
export const recordFor = (addresses: Labels, { authorizedKeys }: Access): MachineRecord => ({
  addresses,
  sshKeys: listSome(authorizedKeys.map(fingerprint), 3),
});

export const recordAnnotations = ({ addresses, sshKeys }: MachineRecord): Labels => ({
  [ADDRESSES]: JSON.stringify(Object.fromEntries(sortedEntries(addresses))),
  ...(sshKeys !== undefined && { [SSH_KEYS]: sshKeys }),
});

export const subnetsIn = (records: Iterable<MachineRecord>): string[] =>
  [...records].flatMap(({ addresses }) => Object.keys(addresses));

/** The fields of a host's entry that say what its machine runs. `shown` are the entry's addresses. */
export function recordFields(record: MachineRecord | undefined, shown: Labels | undefined) {
  const held = sortedEntries(record?.addresses).filter(([subnet, address]) => own(shown, subnet) !== address);
  return { heldAddresses: held.length > 0 ? Object.fromEntries(held) : undefined, sshKeys: record?.sshKeys };
}

export interface Divergence {
  /** Machines whose address is not the one in the ledger. */
  readonly problems: readonly Outcome[];
  /** About addresses on subnets that have left the spec, which keep nothing from working. */
  readonly remarks: readonly Cause[];
}

export function divergenceOf(
  hosts: readonly HostStatus[],
  machineOf: (hostname: string) => KubeObject | undefined,
  subnets: readonly string[] = [],
): Divergence {
  const mark = `annotate it with ${READDRESSED}=true`;
  const remedy = `undo the change in the OpenStackNetConfig, or change the address in the machine and ${mark}`;
  const problems: Outcome[] = [];
  const left: string[] = [];
  for (const { hostname, heldAddresses, ipaddresses } of hosts) {
    const machine = machineOf(hostname);
    if (!machine) continue;
    for (const [subnet, address] of sortedEntries(heldAddresses)) {
      const has = `${nameOf(machine)} has ${address} on ${subnet}`;
      const recorded = own(ipaddresses, subnet);
      if (recorded) {
        const cause = `${has}, but the ledger gives ${hostname} ${recorded}; nobody else gets the old address meanwhile`;
        problems.push(stalled(ADDRESS_DIFFERS, cause, { remedy, awaited: awaiting(machine) }));
      } else if (!subnets.includes(subnet)) left.push(has);
    }
  }
  const remark = {
    reason: 'AddressHeldBack',
    cause: `held back, though no longer in networks: ${listSome(left, 3)}`,
    remedy: `once a machine has stopped using its address, ${mark}`,
  };
  return { problems, remarks: left.length > 0 ? [remark] : [] };
}
