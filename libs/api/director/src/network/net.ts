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
  textList,
} from '@plinth/api-schema';
import { currentState, currentStateColumn, GROUP, reported } from '../common';
import { addressing, insideCidr, mtu, vip, vlan } from './addressing';

const ip = text('The address.');
const deleted = flag('The host is gone, and the address is kept for it.');

const role = object('', {
  addToPredictableIPs: flag("Whether TripleO is told this role's addresses."),
  reservations: list(
    "The role's hosts, by hostname.",
    object('', {
      hostname: text('The host.'),
      ip,
      formerIPs: optional(
        textList('Earlier addresses that its machine still has, and that nobody else gets.'),
      ),
      vip: flag("The address is the control plane's virtual IP."),
      serviceVIP: optional(defaulted(false, flag("The address is one service's virtual IP."))),
      deleted,
    }),
  ),
});

export const Net = defineResource({
  group: GROUP,
  kind: 'OpenStackNet',
  plural: 'openstacknets',
  shortNames: ['osnet', 'osnets'],
  versions: ['v1beta1'],
  description: 'One subnet and the ledger of its addresses. An OpenStackNetConfig keeps one per subnet.',
  spec: object(
    '',
    {
      name: text('The name of the network.'),
      nameLower: text('The name of the subnet, by which consumers ask for it.'),
      attachConfiguration: text('The `ooo-attach-reference` label of the OpenStackNetAttachment to use.'),
      domainName: optional(
        text('The DNS domain of the network. Absent means `<lower-cased name>.localdomain`.'),
      ),
      ...addressing,
      vlan,
      mtu,
      vip,
      roleReservations: optional(defaulted({}, map('The ledger, by role.', role, { ...atomic }))),
    },
    {
      rules: [
        {
          rule: 'isCIDR(self.cidr)',
          message: 'cidr must be a CIDR, without leading zeros',
          fieldPath: '.cidr',
        },
        ...insideCidr,
      ],
    },
  ),
  status: optionals('', {
    reservations: map('The ledger, by host.', object('', { ip, deleted }), atomic),
    reservedIpCount: integer('How many addresses are recorded, those of deleted hosts included.'),
    currentState,
    ...reported,
  }),
  columns: [
    column('CIDR', '.spec.cidr'),
    column('DOMAIN', '.spec.domainName'),
    column('MTU', '.spec.mtu'),
    column('VLAN', '.spec.vlan'),
    column('VIP', '.spec.vip', 'boolean'),
    column('Gateway', '.spec.gateway'),
    column('Routes', '.spec.routes'),
    column('Reserved IPs', '.status.reservedIpCount', 'integer'),
    currentStateColumn,
  ],
});

export type Net = ObjectOf<typeof Net>;
