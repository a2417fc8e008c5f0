import { parse } from 'yaml';
import { CloudInit } from '../src';

let cloudInit;
beforeAll(async () => {
  cloudInit = await CloudInit.install();
}, 600_000);

test('renders a Jinja header away', async () => {
  const rendered = await cloudInit.render(
    '## template: jinja\n#cloud-config\nfqdn: {{ v1.local_hostname }}.org',
    'a',
  );
  expect(rendered).toBe('#cloud-config\nfqdn: a.org');
});

test('tells valid user data from invalid', async () => {
  expect(await cloudInit.validate('#cloud-config\nfqdn: a.org\n')).toContain('Valid');
  await expect(cloudInit.validate('#cloud-config\nbootcmd: 3\n')).rejects.toThrow('bootcmd');
});

test('converts network data that names a link by its MAC address, and refuses a bad address', async () => {
  const convert = (ip_address) =>
    cloudInit.convertNetwork(
      JSON.stringify({
        links: [{ id: 'a', type: 'phy', ethernet_mac_address: '52:54:00:00:00:01' }],
        networks: [{ id: 'a', link: 'a', type: 'ipv4', ip_address, netmask: '255.255.255.0' }],
      }),
      'network_data.json',
      { interfaces: { eth7: '52:54:00:00:00:01' } },
    );
  const files = await convert('192.0.2.5');
  expect(parse(files['etc/netplan/50-cloud-init.yaml']).network.ethernets.eth7.addresses).toEqual([
    '192.0.2.5/24',
  ]);
  await expect(convert('nonsense')).rejects.toThrow('nonsense');
});
