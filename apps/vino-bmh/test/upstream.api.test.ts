import { execFile, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Node, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { IpPool, Vino } from '@plinth/api-vino';
import { missingFromOurCrd, until, upstreamFolder } from '@plinth/lab';
import { suite } from '@plinth/lab/testing';
import { parse } from 'yaml';
import { daemonSetTemplate, RUNTIME, template } from './fixtures';
import { inRuntime, put, READY, reports, useVinoBmh } from './setup';
import { valuesOn } from './plans';

const folder = upstreamFolder();
const hasGo = spawnSync('go', ['version']).status === 0;
const path = (...parts) => join(folder, 'vino', ...parts);
const read = (file) => parse(readFileSync(file, 'utf8'), { version: '1.1' });

const NODE = 'leviathan';
const GATEWAY = '192.168.2.1';

/** Every field, in order and with its JSON name. */
const EVERYTHING = '{{ printf "%+v" . }}\n{{ toPrettyJson . }}';

/** Each Vino, with the network-data template beside it. */
const samples = () =>
  readdirSync(path(), { recursive: true })
    .filter((file) => /vino[-_]cr.*\.yaml$/.test(file))
    .sort();

function goRenders(cases) {
  return new Promise((resolve, reject) => {
    const child = execFile('go', ['run', '.'], { cwd: 'tools/template-judge/go' }, (error, stdout) =>
      error
        ? reject(error)
        : resolve(
            JSON.parse(stdout).map(
              (verdict) => verdict.error ?? Buffer.from(verdict.output, 'base64').toString('latin1'),
            ),
          ),
    );
    child.stdin.end(JSON.stringify(cases));
  });
}

/** The data that the original would have had, for Go to decode: the manifest's own JSON, and the pools' addresses. */
function hostsOf({ metadata, spec }, pools) {
  const all = (field) => pools.flatMap((each) => each.spec[field] ?? []);
  const entryOf = (key) => all('allocatedIPs').find(({ allocatedTo }) => allocatedTo === key);
  const bridge = entryOf(NODE);
  const networks = JSON.parse(
    JSON.stringify(spec.networks).replace(/\$vino(bridge|\.nodebridgegw)/g, bridge?.ip ?? GATEWAY),
  );
  return spec.nodes.flatMap((set) =>
    Array.from({ length: set.count }, (_, index) => {
      const name = `default-${metadata.name}-${NODE}-${set.name}-${index}`;
      const ports = set.networkInterfaces.map((port) => ({ port, ...entryOf(`${name}/${port.network}`) }));
      const common = { BMHName: name, Node: set };
      if (spec.vmBridge) {
        const IPAddresses = Object.fromEntries(ports.map(({ port, ip }) => [port.network, ip]));
        const MACAddresses = Object.fromEntries(ports.map(({ port, mac }) => [port.name, mac]));
        return {
          name,
          data: { baseline: { ...common, Networks: networks, Generated: { IPAddresses, MACAddresses } } },
        };
      }
      const range = all('allocatedRanges').find(({ allocatedTo }) => allocatedTo === NODE);
      const current = {
        ...common,
        Networks: networks.map((network) => ({
          ...network,
          bridgeIP: bridge.ip,
          bridgeMAC: bridge.mac,
          range,
        })),
        name: `${set.name}-${index}`,
        role: set.name,
        bootMACAddress: ports[0].mac,
        enableVNC: set.enableVNC,
        vncPassword: spec.bmcCredentials.password,
        interfaces: ports.map(({ port, ip, mac }) => ({
          ...port,
          ipAddress: ip,
          macAddress: mac,
          netMask: '255.255.240.0',
        })),
      };
      return { name, data: { current } };
    }),
  );
}

if (!folder || (!hasGo && !process.env.CI)) {
  test.skip("the original's samples and CRDs: set PLINTH_UPSTREAM, and install Go, to run these", () =>
    undefined);
} else {
  useVinoBmh();

  beforeAll(() => {
    const labels = { 'beta.kubernetes.io/os': 'linux', 'kubernetes.io/os': 'linux', 'node-type': 'worker' };
    return suite.nodes.add(NODE, { address: '192.0.2.1', bridgeAddress: GATEWAY, labels });
  });

  test('there are five Vinos to try', () => expect(samples()).toHaveLength(5));

  test.each(samples())(
    "%s applies unchanged, and its hosts have Go's network data byte for byte",
    async (file) => {
      const { lab } = suite;
      const vino = read(path(file));
      const secretFile = path(file, '..', 'network-template-secret.yaml');
      const pods = path(vino.spec.vmBridge ? 'baseline' : 'current', 'samples/daemonset-template.yaml');
      await put(daemonSetTemplate(readFileSync(pods, 'utf8')));
      await lab.kubectl(['apply', '-f', secretFile, '-f', path(file)]);
      await reports({ namespace: 'default', name: vino.metadata.name }, READY);

      const list = async (kind) => (await lab.client.list(kind, { namespace: RUNTIME })).items;
      const hosts = hostsOf(vino, await list(IpPool));
      expect((await list(BareMetalHost)).map(({ metadata }) => metadata.name)).toEqual(
        hosts.map(({ name }) => name),
      );
      const ours = () =>
        Promise.all(
          hosts.map(async ({ name }) =>
            atob((await lab.client.get(Secret, inRuntime(`${name}-network-data`))).data.networkData),
          ),
        );
      const { metadata, stringData } = read(secretFile);
      const expected = await goRenders(
        [stringData.template, EVERYTHING].flatMap((text) =>
          hosts.map(({ data }) => ({ template: text, ...data })),
        ),
      );
      expect(await ours()).toEqual(expected.slice(0, hosts.length));
      await put(template('default', EVERYTHING, metadata.name));
      await until(async () => expect(await ours()).toEqual(expected.slice(hosts.length)));

      if (file === 'current/samples/vino_cr.yaml')
        expect(valuesOn(await lab.client.get(Node, { name: NODE }))).toMatchObject({
          networks: [
            {
              bridgeIP: '192.168.2.10',
              bridgeMAC: '52:54:00:06:00:00',
              range: { start: '192.168.4.0', stop: '192.168.4.15' },
            },
          ],
          domains: [
            {
              name: 'master-0',
              interfaces: [
                { ipAddress: '192.168.2.11', macAddress: '52:54:00:06:00:01', netMask: '255.255.240.0' },
              ],
            },
          ],
        });

      await lab.client.delete(Secret, metadata);
      await lab.client.delete(Vino, { namespace: 'default', name: vino.metadata.name });
      await until(async () => expect((await lab.client.list(Vino)).items).toEqual([]));
      for (const each of await list(IpPool)) await lab.client.delete(IpPool, each.metadata);
    },
    300_000,
  );

  test.each(['baseline', 'current'])('the IPPool of %s applies unchanged', async (generation) => {
    const file = path(generation, 'samples/ippool.yaml');
    const stored = JSON.parse(
      await suite.lab.kubectl(['create', '--dry-run=server', '-o', 'json', '-f', file]),
    );
    expect(stored.spec).toEqual(read(file).spec);
  });

  test("our CRDs have every field of the original's, with diskDrives untyped since the generations differ", () => {
    const files = readdirSync(path('current/crds'));
    expect(files.flatMap((file) => missingFromOurCrd(path('current/crds', file)))).toEqual([
      'v1.spec.nodes.*.diskDrives: array',
    ]);
  });
}
