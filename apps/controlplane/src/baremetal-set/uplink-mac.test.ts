import { secretData } from '@plinth/api-kubernetes';
import { uplinkMacOf } from './uplink-mac';

const [A, B] = ['02:00:00:00:00:0a', '02:00:00:00:00:0b'];

function host(nics, { vino, state = 'available' } = {}) {
  const interfaces = Object.entries(vino ?? {}).map(([name, macAddress]) => ({ name, macAddress }));
  return {
    metadata: {
      annotations: vino && { 'plinth.internal/addresses': JSON.stringify({ domains: [{ interfaces }] }) },
    },
    spec: { bootMACAddress: A, image: { url: 'x' } },
    status: { provisioning: { state }, hardware: { nics: nics.map(([name, mac]) => ({ name, mac })) } },
  };
}

test.each([
  [
    'the NIC of that name',
    host([
      ['eth0', A],
      ['eth1', B],
    ]),
    B,
  ],
  [
    'the only NIC, which inspection lists once for each address',
    host([
      ['enp1s0', A],
      ['enp1s0', A],
    ]),
    A,
  ],
  [
    "a Vino's interface of that name",
    host(
      [
        ['enp1s0', A],
        ['enp2s0', B],
      ],
      { vino: { eth0: A, eth1: B } },
    ),
    B,
  ],
  [
    'none among several with other names, though one boots the host',
    host([
      ['eno1', A],
      ['eno2', B],
    ]),
    undefined,
  ],
  ['none on a host that was not inspected', host([]), undefined],
])('eth1 is %s', (_name, machine, mac) => {
  expect(uplinkMacOf(machine, 'eth1', undefined)).toBe(mac);
});

test.each([undefined, B])('a machine that has booted with the MAC %s keeps its network data', (mac) => {
  const data = secretData({ networkData: JSON.stringify({ links: [{ ethernet_mac_address: mac }] }) });
  expect(uplinkMacOf(host([['eth0', A]], { state: 'provisioned' }), 'eth0', { data })).toBe(mac);
  expect(uplinkMacOf(host([['eth0', A]]), 'eth0', { data })).toBe(A);
});
