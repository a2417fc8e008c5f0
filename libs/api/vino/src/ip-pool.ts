import {
  column,
  defineResource,
  list,
  object,
  type ObjectOf,
  optional,
  optionalFields,
  type Static,
  text,
} from '@plinth/api-schema';
import { GROUP } from './labels';

const ends = { start: text('The first address.'), stop: text('The last address.') };

const owner = text('The Vino, as `namespace/name`, that frees this. Without one it is never freed.');

const range = object('', ends);

const entry = object('', {
  ip: text('The address.'),
  allocatedTo: text(
    "`<host>/<network>`, with `/<interface>` for a host's further interfaces there; or a node, for its bridge.",
  ),
  ...optionalFields({
    mac: text('The MAC address that goes with it.'),
    owner,
    interface: text('The interface that has the address.'),
  }),
});

const slice = object('', {
  ...ends,
  allocatedTo: text('A node, or empty if the slice is free.'),
  owner: optional(owner),
});

export const IpPool = defineResource({
  group: GROUP,
  kind: 'IPPool',
  plural: 'ippools',
  shortNames: [],
  versions: ['v1'],
  description:
    'The ledger of one subnet, shared by all Vinos. vino-bmh makes and updates it in its runtime namespace.',
  spec: object('', {
    subnet: text('The subnet, as a CIDR.'),
    ranges: list('The static ranges that Vinos have named.', range),
    allocatedIPs: list('The addresses that are in use.', entry),
    ...optionalFields({
      macPrefix: text('The first MAC address of the sequence.'),
      nextMAC: text('Where the sequence goes on. It never goes back.'),
      allocatedRanges: list('The DHCP range, cut into a slice for each node.', slice),
    }),
  }),
  status: object('', {}),
  columns: [column('Subnet', '.spec.subnet'), column('Next MAC', '.spec.nextMAC')],
});

export type IpPool = ObjectOf<typeof IpPool>;
export type AddressRange = Static<typeof range>;
export type PoolEntry = Static<typeof entry>;
export type PoolSlice = Static<typeof slice>;
