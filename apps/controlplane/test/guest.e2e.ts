import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CloudInit } from '@plinth/lab-stand-ins';
import { parse } from 'yaml';
import { SCRIPTS } from '../src/client/scripts';
import { baremetalNetworkData, uplinkOf, vmNetworkData } from '../src/guest/network-data';
import { baremetalUserData, vmUserData } from '../src/guest/user-data';
import { KEYS, net, ODD_PASSWORD } from './fixtures';

let cloudInit;
beforeAll(async () => {
  cloudInit = await CloudInit.install();
}, 600_000);

const access = { authorizedKeys: KEYS, rootPassword: ODD_PASSWORD };

test.each([
  ["a TripleO VM's", () => cloudInit.render(vmUserData(access, 'example.org', true), 'host-0'), 7],
  ["another VM's", () => cloudInit.render(vmUserData(access, 'example.org', false), 'host-0'), 0],
  ["a bare-metal host's", () => baremetalUserData(access, 'host-0.example.org'), 1],
])(
  "cloud-init's schema accepts %s user data, with odd keys and password intact",
  async (_whose, make, commandCount) => {
    const userData = await make();
    expect(await cloudInit.validate(userData)).toContain('Valid cloud-config');
    const { bootcmd = [], runcmd = [], ...config } = parse(userData, { version: '1.1' });
    expect(config).toMatchObject({
      fqdn: 'host-0.example.org',
      users: [{ name: 'cloud-admin', ssh_authorized_keys: KEYS }],
      chpasswd: { list: [`root:${ODD_PASSWORD}`] },
    });
    expect([...bootcmd, ...runcmd]).toHaveLength(commandCount);
    execFileSync('sh', ['-n'], { input: [...bootcmd, ...runcmd].join('\n') });
  },
);

const FAMILIES = [
  {
    cidr: '192.0.2.0/24',
    address: '192.0.2.10/24',
    gateway: '192.0.2.1',
    to: '198.51.100.0/25',
    via: '192.0.2.2',
    server: '192.0.2.53',
  },
  {
    cidr: '2001:db8::/64',
    address: '2001:db8::10/64',
    gateway: '2001:db8::1',
    to: '2001:db8:5::/48',
    via: '2001:db8::2',
    server: '2001:db8::53',
  },
];

describe.each([
  ['yaml', vmNetworkData],
  ['network_data.json', baremetalNetworkData],
])('cloud-init converts %s', (format, render) => {
  test.each(FAMILIES)(
    'on $cidr, for netplan and for RHEL',
    async ({ cidr, address, gateway, to, via, server }) => {
      const ctlplane = net('ctlplane', { cidr, gateway, routes: [{ destination: to, nexthop: via }] });
      const dns = { servers: [server], searches: ['example.org'] };
      const data = render(uplinkOf([{ subnet: 'ctlplane', net: ctlplane }], 'enp2s0', dns).value, address);

      const netplan = await cloudInit.convertNetwork(data, format);
      const { enp2s0 } = parse(netplan['etc/netplan/50-cloud-init.yaml']).network.ethernets;
      expect(enp2s0).toMatchObject({
        addresses: [address],
        routes: expect.arrayContaining([{ to, via }]),
        nameservers: { addresses: [server], search: ['example.org'] },
      });
      expect(enp2s0.gateway4 ?? enp2s0.gateway6).toBe(gateway);

      const files = await cloudInit.convertNetwork(data, format, { output: 'sysconfig' });
      const expected = address.includes(':')
        ? [`IPV6ADDR=${address}`, `IPV6_DEFAULTGW=${gateway}`]
        : ['IPADDR=192.0.2.10', 'NETMASK=255.255.255.0', `GATEWAY=${gateway}`];
      expect(files['etc/sysconfig/network-scripts/ifcfg-enp2s0'].split('\n')).toEqual(
        expect.arrayContaining(expected),
      );
    },
  );
});

test("the client's init script installs the keys and names the host, and keeps the hosts file of an earlier run", () => {
  const root = mkdtempSync(join(tmpdir(), 'plinth-client-'));
  const at = (path) => join(root, path);
  for (const folder of ['etc', 'mnt/etc', 'mnt/ssh-config']) mkdirSync(at(folder), { recursive: true });
  writeFileSync(at('etc/hosts'), 'first');
  writeFileSync(at('mnt/ssh-config/id_rsa'), 'private');
  // The pod's files are below `root` here, and already the user's own.
  const script = `sudo() { "$@"; }\n${SCRIPTS['init.sh'].replace(/(?<=[ '])\/(etc|home|mnt|root|var)\b/g, `${root}$&`)}`;
  const run = () =>
    execFileSync('bash', ['--norc', '-c', script], {
      env: { PATH: process.env.PATH, FQDN: 'admin.example.org' },
    });
  try {
    run();
    writeFileSync(at('etc/hosts'), 'second');
    run();
    const keys = ['root/.ssh/id_rsa', 'home/cloud-admin/.ssh/id_rsa'];
    expect(
      ['mnt/etc/hostname', 'mnt/etc/hosts', ...keys].map((path) => readFileSync(at(path), 'utf8')),
    ).toEqual(['admin.example.org\n', 'first', 'private', 'private']);
    expect(keys.map((path) => statSync(at(path)).mode & 0o777)).toEqual([0o600, 0o600]);
  } finally {
    rmSync(root, { recursive: true });
  }
});
