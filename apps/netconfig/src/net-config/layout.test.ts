import { bridge, netConfig, network, pins, subnet } from '../../test/fixtures';
import { parseLayout } from './layout';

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
  expect(parseLayout(netConfig('br0', spec))).toEqual([
    expect.objectContaining({ message: expect.stringContaining(message) }),
  ]);
});

test('a name too long for the labels of its children is refused', () => {
  expect(parseLayout(netConfig('br0', {}, 'x'.repeat(64)))).toEqual([
    { message: expect.stringContaining('metadata.name') },
  ]);
});

test('every problem is reported at once', () => {
  expect(
    parseLayout(
      netConfig(
        'br0',
        only(subnet('a', 0, { gateway: 'x', allocationEnd: 'y' }), subnet('b', 1, { cidr: 'z' })),
      ),
    ),
  ).toHaveLength(3);
});
