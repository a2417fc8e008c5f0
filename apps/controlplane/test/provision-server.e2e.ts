import { execFileSync } from 'node:child_process';
import { hash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { ProvisionServer } from '@plinth/api-director';
import { Pod } from '@plinth/api-kubernetes';
import { findCondition } from '@plinth/conditions';
import { mentioning, until } from '@plinth/lab';
import { buildAppImages, NODE_ADDRESS, startFullLab } from '@plinth/lab-node';
import { object } from './fixtures';

// These tests run in order, with image-server's shipped image under the lab's kubelet.

jest.setTimeout(600_000);

const REF = { namespace: 'default', name: 'images' };
const ORIGIN = `http://${NODE_ADDRESS}:8091`;
const IMAGE = randomBytes(2 ** 22);
const PACKED = execFileSync('xz', ['-0'], { input: IMAGE, maxBuffer: 2 ** 23 });

const ip = (command) => execFileSync('ip', command.split(' '));
let lab;
let isBroken = true;
const ranges = [];

const reports = (status, ...parts) =>
  until(
    async () => {
      const server = await lab.client.get(ProvisionServer, REF);
      expect(findCondition(server.status?.conditions, 'Ready')).toMatchObject({
        status,
        observedGeneration: server.metadata.generation,
        message: expect.stringMatching(mentioning(...parts)),
      });
      return server.status;
    },
    { timeoutMs: 180_000 },
  );
const setSpec = (spec) => lab.client.mergePatch(ProvisionServer, REF, { spec });

/** While it is broken, it sends the first mebibyte and then refuses. */
function answer({ url, headers: { range } }, response) {
  const start = Number(/\d+/.exec(range ?? '0')[0]);
  if (url === '/to-loopback')
    return response.writeHead(302, { location: 'http://127.0.0.1:8091/os.qcow2.xz' }).end();
  if (isBroken && range) return response.writeHead(503).end();
  ranges.push(range);
  response.writeHead(range ? 206 : 200, {
    etag: '"1"',
    'content-length': PACKED.length - start,
    ...(range && { 'content-range': `bytes ${start}-${PACKED.length - 1}/${PACKED.length}` }),
  });
  if (isBroken) response.write(PACKED.subarray(0, 2 ** 20), () => response.socket.end());
  else response.end(PACKED.subarray(start));
}

describe('a provision server [slow]', () => {
  beforeAll(async () => {
    lab = await startFullLab({ crds: ['deploy/crds/controlplane', 'deploy/crds/netconfig'] });
    const origin = createServer(answer);
    await once(origin.listen(8091), 'listening');
    lab.onStop(() => origin.close().closeAllConnections());
    await Promise.all([buildAppImages(lab, ['image-server']), lab.startApp('controlplane')]);
    // A port that is down leaves the bridge without a carrier, as a hypervisor's is while its VMs are off.
    ip('link add prov0 type bridge');
    ip('link add prov0a master prov0 type veth peer name prov0b');
    ip('address add 192.0.2.7/24 dev prov0');
    ip('link set prov0a up');
    ip('link set prov0 up');
    lab.onStop(() => ['prov0a', 'prov0'].forEach((name) => ip(`link delete ${name}`)));
  });
  afterAll(() => lab?.stop());

  test('names an interface that the node lacks', async () => {
    const spec = { baseImageUrl: `${ORIGIN}/os.qcow2.xz`, port: 6190, interface: 'prov9' };
    await lab.client.create(ProvisionServer, object(ProvisionServer, REF.name, { spec }, REF));
    await reports('False', 'on node lab', 'no interface prov9');
  });

  test('resumes a download after its container has failed, and serves the unpacked image on the interface alone', async () => {
    await setSpec({ interface: 'prov0' });
    await reports('False', 'the server answered 503');
    isBroken = false;
    const { localImageUrl, localImageChecksum } = await reports('True');
    expect(ranges).toEqual([undefined, expect.stringMatching(/^bytes=[1-9]\d*-$/)]);
    expect(localImageChecksum).toBe(hash('sha256', IMAGE));
    expect(localImageUrl).toBe(`http://192.0.2.7:6190/images/${localImageChecksum}/os.qcow2`);
    expect(hash('sha256', Buffer.from(await (await fetch(localImageUrl)).arrayBuffer()))).toBe(
      localImageChecksum,
    );
    await expect(fetch(localImageUrl.replace('192.0.2.7', NODE_ADDRESS))).rejects.toMatchObject({
      cause: { code: 'ECONNREFUSED' },
    });
  });

  test('is not ready while the node lacks the address, and then serves again with no new download', async () => {
    const uidOfPod = async () => (await lab.client.list(Pod, { namespace: 'default' })).items[0].metadata.uid;
    const uid = await uidOfPod();
    ip('address delete 192.0.2.7/24 dev prov0');
    expect((await reports('False', 'no longer has the address 192.0.2.7')).localImageUrl).toBeUndefined();
    ip('address add 192.0.2.7/24 dev prov0');
    await reports('True');
    expect([await uidOfPod(), ranges.length]).toEqual([uid, 2]);
  });

  test("serves on the node's own address if it names no interface", async () => {
    await setSpec({ interface: null });
    expect((await reports('True')).provisionIp).toBe(NODE_ADDRESS);
  });

  test("follows no redirect to the node's loopback", async () => {
    const before = ranges.length;
    await setSpec({ baseImageUrl: `${ORIGIN}/to-loopback` });
    await reports('False', '127.0.0.1 is a loopback');
    expect(ranges).toHaveLength(before);
  });
});
