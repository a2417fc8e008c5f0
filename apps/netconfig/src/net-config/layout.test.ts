import { causesOf, sentenceOf } from '@plinth/conditions';
import { bridge, netConfig, network, pins, subnet } from '../../test/fixtures';
import { parseLayout } from './layout';

const causesIn = (config) => causesOf(parseLayout(config).problem);
const only = (...subnets) => ({ networks: [network('Lab', ...subnets)] });
const v6 = { cidr: 'fd00::/64', allocationStart: 'fd00::10', allocationEnd: 'fd00::20' };
const physnets = (...physNetworks) => ({ ovnBridgeMacMappings: { physNetworks } });

// An object that was stored under the originals' CRDs has passed none of our CEL rules.
test.each(
  [
    [
      only(subnet('a', 0, { cidr: '10.0.0.0/33' })),
      'spec.networks[0].subnets[0].ipv4.cidr: "10.0.0.0/33" is not an IPv4 CIDR',
    ],
    [only(subnet('a', 0, v6)), 'ipv4.cidr: "fd00::/64" is not an IPv4 CIDR'],
    [
      only(subnet('a', 0, { allocationStart: '010.0.0.1' })),
      'ipv4.allocationStart: "010.0.0.1" is not an IP address',
    ],
    [
      only(subnet('a', 0, { allocationEnd: '10.0.1.1' })),
      'ipv4.allocationEnd: 10.0.1.1 lies outside 10.0.0.0/24',
    ],
    [only(subnet('a', 0, { gateway: 'fd00::1' })), 'ipv4.gateway: fd00::1 lies outside'],
    [only(subnet('a', 0, {}, { ipv6: v6 })), 'use two subnets to give a host both families'],
    [only({ name: 'a', attachConfiguration: 'main' }), 'exactly one of ipv4 and ipv6'],
    [
      { networks: [{ ...network('Lab', subnet('a', 0)), isControlPlane: true }] },
      'must have name Control and nameLower ctlplane',
    ],
    [
      { reservations: pins({ a: { ctlplane: '010.0.0.1' } }) },
      'spec.reservations[a].ipReservations[ctlplane]: "010.0.0.1" is not an IP address',
    ],
    [{ reservations: pins({ a: { unknown: 'ten' } }) }, '"ten" is not an IP address'],
    [{ reservations: { a: { macReservations: { datacentre: 'fa:16' } } } }, '"fa:16" is not a MAC address'],
    [
      {
        ...physnets({ name: 'x' }, { name: 'y' }),
        reservations: { a: { macReservations: { x: 'fa:16:3a:00:00:01', y: 'fa16.3a00.0001' } } },
      },
      'fa:16:3a:00:00:01 is pinned to a on x and to a on y',
    ],
    [
      {
        ...only({ name: 'a', attachConfiguration: 'main', ipv6: v6 }),
        reservations: pins({ x: { a: 'fd00::5' }, y: { a: 'FD00:0::5' } }),
      },
      'fd00::5 is pinned to x on a and to y on a',
    ],
    [physnets({ name: 'x', macPrefix: 'fa:16' }), 'physNetworks[0].macPrefix: "fa:16" is not three bytes'],
    [
      { reservations: pins({ a: { ctlplane: '10.0.0.255' } }) },
      "10.0.0.255 is the subnet's network or broadcast address",
    ],
    [
      only(subnet('a', 0, { routes: [{ destination: 'nonsense', nexthop: '10.0.0.1' }] })),
      'routes[0].destination: "nonsense"',
    ],
    [
      only(subnet('a', 0, { routes: [{ destination: '0.0.0.0/0', nexthop: '010.0.0.1' }] })),
      'routes[0].nexthop: "010.0.0.1"',
    ],
    [physnets({ name: 'x' }, { name: 'x' }), 'physNetworks[1].name: x is listed twice'],
    [
      { networks: [{ name: 'Lab', nameLower: 'lab', subnets: [subnet('my net', 0)] }] },
      '"my net" cannot name a subnet',
    ],
    [{ networks: [network('My Lab', subnet('a', 0))] }, 'spec.networks[0].name: "My Lab" cannot be a label'],
    [{ attachConfigurations: { main: bridge('br_0') } }, 'the bridge "br_0" also names its policy'],
    [{ attachConfigurations: { main: {} } }, 'no entry has both a name and a bridge'],
    [
      { attachConfigurations: { main: bridge('br0'), Other: bridge('br1') } },
      'would be named "Other-bridge"',
    ],
    [
      { attachConfigurations: { main: bridge('br0'), twin: bridge('br0') } },
      'main and twin name the same bridge br0',
    ],
  ].map((row) => row.toReversed()),
)('refused: %s', (message, spec) => {
  const causes = causesIn(netConfig('br0', spec));
  expect(causes.map(sentenceOf)).toEqual([expect.stringContaining(message)]);
  expect(causes[0].cause.split(': ')[0]).toBe(causes[0].field);
});

test('a name too long for the labels of its children is refused', () => {
  expect(causesIn(netConfig('br0', {}, 'x'.repeat(64)))).toMatchObject([
    { field: 'metadata.name', remedy: 'use a shorter one' },
  ]);
});

test('every problem is a cause of its own', () => {
  const spec = only(subnet('a', 0, { gateway: 'x', allocationEnd: 'y' }), subnet('b', 1, { cidr: 'z' }));
  expect(causesIn(netConfig('br0', spec))).toMatchObject([
    { reason: 'CIDRParseError', field: 'spec.networks[0].subnets[0].ipv4.allocationEnd' },
    { field: 'spec.networks[0].subnets[0].ipv4.gateway' },
    { field: 'spec.networks[0].subnets[1].ipv4.cidr' },
  ]);
});

test("a spec without defaults gets the schema's, and its attach configurations stay as written", () => {
  const { preserve, subnets, attachments } = parseLayout(netConfig('br0')).value;
  expect(preserve).toBe(true);
  expect(subnets[0]).toMatchObject({ network: { mtu: 1500, vip: true }, fields: { routes: [] } });
  expect(attachments[0].configuration).toEqual(bridge('br0'));
});
