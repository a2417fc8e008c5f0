import fc from 'fast-check';
import { parse } from 'yaml';
import { controlPlane, KEYS, net, netConfig, secret, sshSecret, vmSet } from '../../test/fixtures';
import { accessOf } from './access';
import { dnsOf } from './dns';
import { baremetalNetworkData, uplinkOf } from './network-data';
import { baremetalUserData, vmUserData } from './user-data';

const accessWith = (passwordSecret, ssh = sshSecret()) =>
  accessOf({ set: vmSet('A', 1, { passwordSecret: 'root' }), sshSecret: ssh, passwordSecret }, 'Absent');
const password = (NodeRootPassword) => secret('root', { NodeRootPassword });

test('keys and a password are read as Windows and echo save them', () => {
  const ssh = secret('keys', { authorized_keys: `\ufeff# ours\r\n${KEYS.join('\r\n\r\n')}\r\n` });
  expect(accessWith(password('\ufeff pass word\r\n'), ssh).value).toEqual({
    authorizedKeys: KEYS,
    rootPassword: ' pass word',
  });
});

test.each([
  ['is empty', password('\n'), 'missing or empty'],
  ["would set another user's too", password('hunter2\ncloud-admin:x'), 'one line'],
  ['is UTF-16', password(Buffer.from('\ufeffhunter2', 'utf16le')), 'UTF-8'],
  ['cloud-init would randomise', password('RANDOM'), 'random password'],
])('a password that %s is refused, and not quoted', (_what, passwordSecret, words) => {
  const { problem } = accessWith(passwordSecret);
  expect(problem).toMatchObject({
    kind: 'stalled',
    reason: 'PasswordSecretError',
    cause: expect.stringContaining(words),
  });
  expect(JSON.stringify(problem)).not.toContain('hunter2');
});

test('an SSH Secret without keys needs a person', () => {
  expect(accessWith(password('a'), secret('keys', {})).problem).toMatchObject({
    kind: 'stalled',
    reason: 'DeploymentSecretMissing',
  });
});

test('any text stays text in user data, and only our own tag reaches Jinja', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom(...'{}%#\\"\': \n$&') }),
  );
  fc.assert(
    fc.property(text, text, text, (key, rootPassword, domain) => {
      const access = { authorizedKeys: [key], rootPassword };
      const template = vmUserData(access, domain, true).replace('{{ v1.local_hostname }}', 'host');
      expect(template).not.toContain('{');
      for (const data of [template, baremetalUserData(access, `host.${domain}`)]) {
        expect(parse(data, { version: '1.1' })).toMatchObject({
          fqdn: `host.${domain}`,
          users: [{ ssh_authorized_keys: [key] }],
          chpasswd: { list: [`root:${rootPassword}`], expire: false },
        });
      }
    }),
  );
});

test('a VM that TripleO does not deploy runs no commands', () => {
  expect(Object.keys(parse(vmUserData({ authorizedKeys: KEYS }, 'example.org', false)))).toEqual([
    'fqdn',
    'users',
  ]);
});

test("each DNS field is the object's own, else the control plane's, else the NetConfig's", () => {
  const config = netConfig('br', { dnsServers: ['3'], dnsSearchDomains: ['3'] });
  const plane = controlPlane({}, { domainName: 'two.org', dnsServers: ['2'], dnsSearchDomains: [] });
  expect(dnsOf({ domainName: 'one.org', dnsServers: [] }, [plane], [{ config }])).toEqual({
    domain: 'one.org',
    servers: ['2'],
    searches: ['3'],
  });
});

describe('an IPv6 control plane network', () => {
  const uplinkWith = (destination) => {
    const spec = { cidr: 'fd00:1::/64', gateway: '', routes: [{ destination, nexthop: 'fd00:1::1' }] };
    return uplinkOf([{ subnet: 'ctlplane', net: net('ctlplane', spec), config: netConfig('br') }], 'eth0', {
      servers: [],
    });
  };

  test('is called so, with its mask', () => {
    expect(
      JSON.parse(baremetalNetworkData(uplinkWith('fd00:2::/48').value, 'fd00:1::10/64')).networks,
    ).toEqual([
      {
        id: 'eth0',
        link: 'eth0',
        type: 'ipv6',
        ip_address: 'fd00:1::10',
        netmask: 'ffff:ffff:ffff:ffff::',
        routes: [{ network: 'fd00:2::', netmask: 'ffff:ffff:ffff::', gateway: 'fd00:1::1' }],
      },
    ]);
  });

  test.each(['10.0.0.0/8', 'elsewhere'])('cannot have a route to %s', (destination) => {
    expect(uplinkWith(destination).problem).toMatchObject({
      reason: 'OSNetError',
      cause: expect.stringContaining(destination),
    });
  });
});
