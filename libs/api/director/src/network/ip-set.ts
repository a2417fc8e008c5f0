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
  textMap,
} from '@plinth/api-schema';
import { GROUP, reported, roleStays } from '../common';

export const ROLE_NAME = /^[A-Za-z0-9_.-]{1,63}$/;

export const IpSet = defineResource({
  group: GROUP,
  kind: 'OpenStackIPSet',
  plural: 'openstackipsets',
  shortNames: ['osipset', 'osipsets', 'osips'],
  versions: ['v1beta1'],
  description: 'A request for hostnames and IP addresses, for hosts that no other kind describes.',
  spec: object('', {
    roleName: text('The role, unique in the namespace. Hosts are named `<lower-cased role>-<n>`.', {
      maxLength: 63,
      pattern: ROLE_NAME.source,
    }),
    hostCount: optional(
      defaulted(
        0,
        integer('How many hosts to keep. Lowering it removes none: see `deletedHosts`.', {
          minimum: 0,
          maximum: 4096,
        }),
      ),
    ),
    networks: optional(
      defaulted(
        ['ctlplane'],
        list('The subnets on which each host gets an address.', text('', { maxLength: 63 }), {
          maxItems: 64,
        }),
      ),
    ),
    vip: optional(defaulted(false, flag('The one host is a virtual IP, named without a number.'))),
    serviceVIP: optional(
      defaulted(false, flag("The one host is a service's virtual IP, named without a number.")),
    ),
    addToPredictableIPs: optional(defaulted(true, flag("Whether TripleO is told this role's addresses."))),
    deletedHosts: optional(textList('Hosts to release. A name is not issued again while it is listed.')),
  }),
  status: optionals('', {
    hosts: map(
      'The hosts of the set.',
      object('', {
        hostname: text('The name of the host.'),
        hostRef: defaulted('unassigned', text('The same as `hostname`.')),
        ipaddresses: optional(textMap('The address and prefix length on each subnet.')),
      }),
      atomic,
    ),
    reserved: integer('How many hosts have all their addresses.'),
    networks: integer('How many subnets the set asks for.'),
    ...reported,
  }),
  rules: [roleStays('hosts')],
  columns: [
    column('Desired', '.spec.hostCount', 'integer'),
    column('Reserved', '.status.reserved', 'integer'),
    column('Networks', '.status.networks', 'integer'),
    column('Status', '.status.conditions[?(@.status=="True")].type'),
    column('Reason', '.status.conditions[?(@.status=="True")].message'),
  ],
});

export type IpSet = ObjectOf<typeof IpSet>;
