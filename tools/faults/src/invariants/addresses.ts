import { MacAddress, Net } from '@plinth/api-director';
import { groupBy, type KubeObject, nameOf } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { IpPool } from '@plinth/api-vino';
import { ISSUED_IP } from '@plinth/lab-workloads';
import { type Change, keyOf, replay } from '../recorder';

export const MAC = /\b[0-9a-f]{2}(?::[0-9a-f]{2}){5}\b/g;

/** An address, and the place that it was issued for. */
export type Holding = readonly [slot: string, address: string];

/** What an object records, if it is a ledger. */
export function holdingsIn(object: KubeObject | undefined): Holding[] {
  if (object && Net.is(object))
    return Object.values(object.spec.roleReservations ?? {}).flatMap(({ reservations }) =>
      reservations.map(({ hostname, ip }): Holding => [`${hostname} on ${object.metadata.name}`, ip]),
    );
  if (object && MacAddress.is(object))
    return Object.values(object.spec.roleReservations ?? {})
      .flatMap(({ reservations }) => Object.entries(reservations))
      .flatMap(([hostname, { reservations }]) =>
        Object.entries(reservations).map(([physnet, mac]): Holding => [`${hostname} on ${physnet}`, mac]),
      );
  if (object && IpPool.is(object))
    return [
      ...object.spec.allocatedIPs.flatMap(({ allocatedTo, ip, mac }): Holding[] => [
        [`IP of ${allocatedTo}`, ip],
        ...(mac ? [[`MAC of ${allocatedTo}`, mac] as const] : []),
      ]),
      ...(object.spec.allocatedRanges ?? []).flatMap(({ allocatedTo, start, stop }): Holding[] =>
        allocatedTo
          ? [
              [`first DHCP address of ${allocatedTo}`, start],
              [`last DHCP address of ${allocatedTo}`, stop],
            ]
          : [],
      ),
    ];
  return [];
}

function shownIn(object: KubeObject): string[] {
  if (BareMetalHost.is(object)) return object.spec?.bootMACAddress?.match(MAC) ?? [];
  const status = JSON.stringify(object.status ?? '');
  return [ISSUED_IP, MAC].flatMap((pattern) => status.match(pattern) ?? []);
}

/** No address is issued twice or moves by itself, and none is shown before a ledger has stored it. */
export function addressViolations(history: readonly Change[]): string[] {
  const violations: string[] = [];
  const stored = new Set<string>();
  replay(history, ({ object, isGone }, world) => {
    if (isGone) return;
    const before = new Map(holdingsIn(world.get(keyOf(object))));
    const after = holdingsIn(object);
    for (const [address, holders] of groupBy(after, ([, address]) => address))
      if (holders.length > 1)
        violations.push(`${address} was issued twice: to ${holders.map(([slot]) => slot).join(' and ')}`);
    for (const [slot, address] of after) {
      const old = before.get(slot) ?? address;
      if (old !== address) violations.push(`${slot} moved by itself, from ${old} to ${address}`);
      stored.add(address);
    }
    for (const address of shownIn(object))
      if (!stored.has(address)) violations.push(`${nameOf(object)} showed ${address} before a ledger had it`);
  });
  return violations;
}
