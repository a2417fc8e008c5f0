import {
  atomic,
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
import { countColumn, GROUP, provisioning, provisioningColumns, reported } from '../common';
import { addressing, insideCidr, mtu, vip, vlan } from './addressing';
import { attach } from './attach';
import { DEFAULT_PHYSNET, physnet } from './mac-address';

export const DEFAULT_DOMAIN = 'localdomain';

const name = (description: string) => text(description, { maxLength: 63 });

const family = (version: 4 | 6) =>
  optional(
    object(`The addresses of an IPv${version} subnet. An empty \`cidr\` means unset.`, addressing, {
      rules: [
        {
          rule: `self.cidr == '' || (isCIDR(self.cidr) && cidr(self.cidr).ip().family() == ${version})`,
          message: `cidr must be an IPv${version} CIDR such as ${version === 4 ? '192.0.2.0/24' : '2001:db8::/64'}, without leading zeros`,
          fieldPath: '.cidr',
        },
        ...insideCidr,
      ],
    }),
  );

const subnet = object(
  '',
  {
    name: name('The name by which consumers ask for the subnet.'),
    attachConfiguration: name('A key of `attachConfigurations`.'),
    vlan,
    ipv4: family(4),
    ipv6: family(6),
  },
  {
    rules: [
      {
        rule: "(has(self.ipv4) && self.ipv4.cidr != '') != (has(self.ipv6) && self.ipv6.cidr != '')",
        message: 'a subnet needs exactly one of ipv4 and ipv6; use two subnets to give a host both families',
      },
    ],
  },
);

const network = object(
  '',
  {
    name: name('The name of the network, such as `InternalApi`.'),
    nameLower: name("The network's name in TripleO's lower-case style, such as `internal_api`."),
    isControlPlane: optional(
      defaulted(
        false,
        flag('Marks the control plane network. `Control` with `ctlplane` is that network anyway.'),
      ),
    ),
    mtu,
    vip,
    subnets: list('Each becomes an OpenStackNet.', subnet, { maxItems: 256 }),
  },
  {
    rules: [
      {
        rule: "!has(self.isControlPlane) || !self.isControlPlane || (self.name == 'Control' && self.nameLower == 'ctlplane')",
        message: 'the control plane network must have name Control and nameLower ctlplane',
      },
    ],
  },
);

const staticIp = text('', {
  maxLength: 45,
  rules: [{ rule: 'isIP(self)', message: 'must be an IP address, without leading zeros or a prefix length' }],
});

const staticMac = text('', {
  maxLength: 17,
  rules: [
    {
      rule: "self.matches('(?i)^([0-9a-f]{2}([:-][0-9a-f]{2}){5}|[0-9a-f]{4}([.][0-9a-f]{4}){2})$')",
      message: 'must be a MAC address of six bytes',
    },
  ],
});

const macsOf = (self: string) => `${self}.spec.reservations[host].macReservations`;

/** A NetConfig in error is exempt, so that a MAC which was given twice can be corrected. */
const staticMacsStay = {
  rule: `size(oldSelf.spec.reservations) == 0 || (has(oldSelf.status) && has(oldSelf.status.provisioningStatus) && has(oldSelf.status.provisioningStatus.state) && oldSelf.status.provisioningStatus.state == 'Error') || self.spec.reservations.all(host, !(host in oldSelf.spec.reservations) || ${macsOf('self')}.all(net, !(net in ${macsOf('oldSelf')}) || ${macsOf('self')}[net].lowerAscii() == ${macsOf('oldSelf')}[net].lowerAscii()))`,
  message: 'a static MAC address can be removed, but not changed',
  fieldPath: '.spec.reservations',
};

const domain = (self: string) => `(${self} == '' ? '${DEFAULT_DOMAIN}' : ${self})`;

const spec = object('', {
  attachConfigurations: map(
    'The ways in which nodes reach the networks. Each becomes an OpenStackNetAttachment.',
    attach,
    { maxProperties: 64 },
  ),
  networks: list('The networks of the cloud.', network, { maxItems: 64 }),
  domainName: optional(
    defaulted(
      DEFAULT_DOMAIN,
      text("The DNS domain below which each network's own lies.", {
        maxLength: 253,
        rules: [
          { rule: `${domain('self')} == ${domain('oldSelf')}`, message: 'domainName cannot be changed' },
        ],
      }),
    ),
  ),
  dnsServers: optional(defaulted([], textList("Hosts' DNS servers. Stored for other controllers."))),
  dnsSearchDomains: optional(
    defaulted([], textList("Hosts' DNS search domains. Stored for other controllers.")),
  ),
  ovnBridgeMacMappings: optional(
    defaulted(
      {},
      optionals('The MAC addresses that hosts use on OVN bridges.', {
        physNetworks: defaulted(
          [DEFAULT_PHYSNET],
          list('Each host gets one MAC address on each. An empty list means the default.', physnet),
        ),
        preserveReservations: flag('Accepted and ignored: `spec.preserveReservations` decides.'),
      }),
    ),
  ),
  preserveReservations: optional(
    defaulted(true, flag('Keep the addresses of a host that leaves, and give them back when it returns.')),
  ),
  reservations: optional(
    defaulted(
      {},
      map(
        'Static addresses, by hostname.',
        optionals('', {
          ipReservations: defaulted(
            {},
            map('The IP address on each subnet.', staticIp, { maxProperties: 64 }),
          ),
          macReservations: defaulted(
            {},
            map('The MAC address on each physical network.', staticMac, { maxProperties: 16 }),
          ),
        }),
        { maxProperties: 4096 },
      ),
    ),
  ),
});

const count = (things: string) => integer(`How many ${things}. Absent at 0.`);

const status = optionals('', {
  hosts: map(
    'The addresses of each live host. An address shows here only after its ledger has stored it.',
    object('', {
      ipaddresses: textMap('The address and prefix length on each subnet.'),
      ovnBridgeMacAdresses: textMap('The MAC address on each physical network.'),
    }),
    atomic,
  ),
  provisioningStatus: optionals('How far the configuration has come.', {
    ...provisioning,
    attachDesiredCount: count('attach configurations the spec names'),
    attachReadyCount: count('of them are configured'),
    netDesiredCount: count('subnets the spec names'),
    netReadyCount: count('of them are configured'),
    physNetDesiredCount: count('physical networks the spec names'),
    physNetReadyCount: count('of them have their MAC addresses'),
  }),
  ...reported,
});

export const NetConfig = defineResource({
  group: GROUP,
  kind: 'OpenStackNetConfig',
  plural: 'openstacknetconfigs',
  shortNames: ['osnetconfig', 'osnetsconfig', 'osnetcfg', 'osnetscfg'],
  versions: ['v1beta1'],
  description: "The networks of a cloud: how nodes reach them, their subnets, and every host's addresses.",
  spec,
  status,
  rules: [staticMacsStay],
  columns: [
    countColumn('AttachConfig Desired', 'attachDesiredCount'),
    countColumn('AttachConfig Ready', 'attachReadyCount'),
    countColumn('Networks Desired', 'netDesiredCount'),
    countColumn('Networks Ready', 'netReadyCount'),
    countColumn('PhysNetworks Desired', 'physNetDesiredCount'),
    countColumn('PhysNetworks Ready', 'physNetReadyCount'),
    ...provisioningColumns,
  ],
});

export type NetConfig = ObjectOf<typeof NetConfig>;
