import {
  atomic,
  column,
  defaulted,
  defineResource,
  flag,
  integer,
  list,
  map,
  object,
  type ObjectOf,
  optional,
  optionals,
  text,
  textMap,
} from '@plinth/api-schema';
import { currentState, currentStateColumn, GROUP, reported } from '../common';

export const DEFAULT_PHYSNET = { name: 'datacentre', macPrefix: 'fa:16:3a' };

export const physnet = object('', {
  name: defaulted(DEFAULT_PHYSNET.name, text('The name of the physical network.')),
  macPrefix: optional(
    defaulted(DEFAULT_PHYSNET.macPrefix, text('The first three bytes of new MAC addresses.')),
  ),
});

const hostMacs = object('', {
  reservations: textMap('The MAC address on each physical network.'),
  deleted: optional(flag('The host is gone or marked for deletion, and its addresses are kept for it.')),
});

export const MacAddress = defineResource({
  group: GROUP,
  kind: 'OpenStackMACAddress',
  plural: 'openstackmacaddresses',
  shortNames: ['osmacaddress', 'osmacaddresses', 'osmacaddr', 'osmacaddrs'],
  versions: ['v1beta1'],
  description: "The ledger of hosts' MAC addresses. An OpenStackNetConfig keeps one under its own name.",
  spec: object('', {
    physNetworks: list('The physical networks on which each host has an address.', physnet, { minItems: 1 }),
    roleReservations: optional(
      defaulted(
        {},
        map('The ledger, by role.', object('', { reservations: map("The role's hosts.", hostMacs) }), {
          ...atomic,
        }),
      ),
    ),
  }),
  status: optionals('', {
    macReservations: map('The ledger, by host.', hostMacs, atomic),
    reservedMACCount: integer('How many addresses are recorded, those of deleted hosts included.'),
    currentState,
    ...reported,
  }),
  columns: [column('Reserved MACs', '.status.reservedMACCount', 'integer'), currentStateColumn],
});

export type MacAddress = ObjectOf<typeof MacAddress>;
