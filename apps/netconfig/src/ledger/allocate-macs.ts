import { own } from '@plinth/api-kubernetes';
import { invalidField, type Outcome } from '@plinth/conditions';
import { drawMac, parseMac } from '@plinth/mac';
import { type Demand, wantsMacs } from '../demand/demand';
import { byHostname } from './ip-ledger';
import { describeSlot, type MacEntry, type MacSlot, sharedMacProblems, slotsOf } from './mac-ledger';
import { sortOut } from './sort-out';

export interface Physnet {
  readonly name: string;
  readonly prefix: string;
}

export interface MacAllocationInput {
  readonly physnets: readonly Physnet[];
  readonly pins: readonly MacSlot[];
  readonly recorded: readonly MacEntry[];
  readonly demand: Demand;
  readonly preserve: boolean;
  /** The MAC addresses that the NetConfig shows, by hostname and physical network. */
  readonly published: ReadonlyMap<string, Readonly<Record<string, string>>>;
  /** What the namespace's other ledgers record. Neither a draw nor a pin may take one of them. */
  readonly elsewhere: readonly MacSlot[];
  readonly randomBytes: (count: number) => Uint8Array;
}

export interface MacAllocation {
  /** The ledger to store, unless there are conflicts. */
  readonly entries: readonly MacEntry[];
  readonly conflicts: readonly Outcome[];
  /** Slots for which every draw was taken. */
  readonly unserved: readonly string[];
  readonly irreversible: boolean;
}

const slotKey = (hostname: string, physnet: string) => JSON.stringify([hostname, physnet]);

/** The next MAC ledger. A host gets its static address, else its recorded one, else a random one that nobody has. */
export function allocateMacs(input: MacAllocationInput): MacAllocation {
  const { physnets, pins, demand } = input;
  const { recorded, recovered } = recover(input);
  const { wanted, others, frees } = sortOut(recorded, demand, wantsMacs, input.preserve);
  const taken = new Set(slotsOf(recorded).map(({ mac }) => mac));

  let irreversible = frees || recovered;
  const hosts = wanted.map(({ request: { hostname, claim, leaving }, entry }) => {
    const macs = new Map(
      [...(entry?.macs ?? [])].filter(([physnet]) => physnets.some(({ name }) => name === physnet)),
    );
    irreversible ||= macs.size < (entry?.macs.size ?? 0);
    return { role: claim.role, hostname, deleted: leaving, macs };
  });
  const conflicts = pinConflicts(pins, [...slotsOf([...hosts, ...others]), ...input.elsewhere]);

  for (const { mac } of [...pins, ...input.elsewhere]) taken.add(mac);
  const pinned = new Map(pins.map(({ hostname, physnet, mac }) => [slotKey(hostname, physnet), mac]));
  const unserved: string[] = [];
  for (const { hostname, macs } of hosts.filter(({ deleted }) => !deleted)) {
    for (const { name, prefix } of physnets) {
      const held = macs.get(name);
      const pin = pinned.get(slotKey(hostname, name));
      if (held !== undefined && (pin === undefined || pin === parseMac(held))) continue;
      const mac = pin ?? drawMac(prefix, taken, input.randomBytes);
      if (mac === undefined) {
        unserved.push(`${hostname} on ${name}`);
        continue;
      }
      macs.set(name, mac);
      taken.add(mac);
      irreversible ||= held !== undefined;
    }
  }

  const entries = [...hosts.filter(({ macs }) => macs.size > 0), ...others];
  if (conflicts.length === 0) conflicts.push(...sharedMacProblems(entries));
  return { entries, conflicts, unserved, irreversible };
}

/** The ledger with the addresses that it has lost put back, before any is drawn. */
function recover({ physnets, recorded, demand, published }: MacAllocationInput) {
  const taken = new Set(slotsOf(recorded).map(({ mac }) => mac));
  const entries = recorded.map((entry) => ({ ...entry, macs: new Map(entry.macs) }));
  const byHost = byHostname(entries);
  const before = taken.size;
  for (const [hostname, shown] of published) {
    const claim = demand.claimantOf(hostname, wantsMacs);
    if (!claim) continue;
    const entry = byHost.get(hostname) ?? {
      role: claim.role,
      hostname,
      deleted: false,
      macs: new Map<string, string>(),
    };
    for (const { name } of physnets) {
      const mac = parseMac(own(shown, name) ?? '');
      if (mac === undefined || entry.macs.has(name) || taken.has(mac)) continue;
      entry.macs.set(name, mac);
      taken.add(mac);
    }
    if (!byHost.has(hostname) && entry.macs.size > 0) entries.push(entry);
  }
  return { recorded: entries, recovered: taken.size > before };
}

function pinConflicts(pins: readonly MacSlot[], held: readonly MacSlot[]): Outcome[] {
  const isSameSlot = (a: MacSlot, b: MacSlot) => a.hostname === b.hostname && a.physnet === b.physnet;
  const pinned = new Map(pins.map((pin) => [pin.mac, pin]));
  return held.flatMap((slot) => {
    const pin = pinned.get(slot.mac);
    // A pin on an address that its host already has is no conflict.
    if (
      !pin ||
      isSameSlot(pin, slot) ||
      held.some((other) => other.mac === pin.mac && isSameSlot(pin, other))
    )
      return [];
    return invalidField(
      `spec.reservations[${pin.hostname}].macReservations[${pin.physnet}]`,
      `${pin.mac} is recorded for ${describeSlot(slot)}`,
      'remove the entry, or choose another address',
    );
  });
}
