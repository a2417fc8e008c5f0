import { BaremetalSet, ProvisionServer } from '@plinth/api-director';
import { controllerReference, Deployment, Pod } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { hostNamespace, namespaceWith } from './baremetal';
import { baremetalSet, object } from './fixtures';
import { ControlplaneNamespace, needsPerson } from './setup';

// The tests play the kubelet here. provision-server.e2e.ts runs the real pod.

const SERVER = [ProvisionServer, 'images'];
const POD = [Pod, 'images-image-server'];
const SOURCE = 'https://images.example.org/os.qcow2.gz';
const SHA = 'a'.repeat(64);

const server = (spec) =>
  object(ProvisionServer, 'images', { spec: { baseImageUrl: SOURCE, port: 6190, ...spec } });

const fetchEnded = (exitCode, message) => [
  {
    name: 'fetch',
    image: 'x',
    imageID: '',
    ready: exitCode === 0,
    restartCount: 0,
    state: { terminated: { exitCode, message } },
  },
];
const serving = (address) => ({
  phase: 'Running',
  conditions: [{ type: 'Ready', status: 'True' }],
  initContainerStatuses: fetchEnded(0, JSON.stringify({ address, name: 'os.qcow2', sha256: SHA })),
});

export function provisionServerTests() {
  test.concurrent(
    'a set waits for its provision server, and then gets the served URL and SHA-256',
    async () => {
      const { ns, pool, names } = await namespaceWith('a');
      await ns.put(server({ interface: 'br-$(X)' }));
      await ns.reports(...SERVER, 'Provisioning/', 'is fetching the image');
      await ns.put(baremetalSet(pool, 1, { provisionServerName: 'images' }));
      await ns.reports(BaremetalSet, 'compute', 'Waiting/OpenStackProvisionServerNotReady');
      const { spec } = await ns.get(...POD);
      expect(spec).toMatchObject({ hostNetwork: true, automountServiceAccountToken: false });
      expect(spec.initContainers[0].args).toContain('--interface=br-$$(X)');

      await ns.setStatus(...POD, serving('fd00::5'));
      const url = `http://[fd00::5]:6190/images/${SHA}/os.qcow2`;
      expect((await ns.provisioned(...SERVER)).status).toMatchObject({
        localImageUrl: url,
        provisionIp: 'fd00::5',
      });
      await ns.provisioned(BaremetalSet, 'compute');
      const imageOfHost = async () => (await hostNamespace().get(BareMetalHost, names[0])).spec.image;
      expect(await imageOfHost()).toEqual({ url, checksum: SHA, checksumType: 'sha256' });

      await ns.setSpec(...SERVER, { baseImageUrl: `${SOURCE}?v=2` });
      expect((await ns.reports(...SERVER, 'Provisioning/')).status.localImageUrl).toBeUndefined();
      expect((await ns.get(...POD)).spec.initContainers[0].env).toContainEqual({
        name: 'PLINTH_URL',
        value: `${SOURCE}?v=2`,
      });
      await ns.provisioned(BaremetalSet, 'compute');
      expect((await imageOfHost()).url).toBe(url);
    },
  );

  test.concurrent(
    "a provision server names its pod's failure, and an invalid spec leaves the pod alone",
    async () => {
      const ns = await ControlplaneNamespace.empty();
      await ns.put(server());
      await ns.setStatus(...POD, { initContainerStatuses: fetchEnded(1, 'the server answered 404') });
      expect(
        needsPerson(await ns.reports(...SERVER, 'Error/ImageServerError', 'the server answered 404')),
      ).toBe(true);
      const before = await ns.uids(Pod);
      await ns.setSpec(...SERVER, { baseImageUrl: 'file:///os.qcow2', port: 80 });
      await ns.reports(...SERVER, 'Error/InvalidSpec', 'not an http or https URL', '80 is not between');
      await ns.setSpec(...SERVER, { baseImageUrl: SOURCE, port: 6190, caConfigMap: 'ca' });
      await ns.reports(...SERVER, 'Waiting/CAConfigMapMissing');
      expect(await ns.uids(Pod)).toEqual(before);
    },
  );

  test.concurrent(
    'a new release of image-server reaches the pod in place, so that it keeps its download',
    async () => {
      const ns = await ControlplaneNamespace.empty();
      await ns.put(server());
      await ns.setStatus(...POD, serving('192.0.2.5'));
      const { metadata, spec } = await ns.get(...POD);
      await ns.edit(...POD, (pod) => {
        pod.metadata.annotations['plinth.internal/image'] = pod.spec.containers[0].image = 'earlier';
      });
      const pod = await ns.until(...POD, (live) =>
        expect(live.spec.containers[0].image).toBe(spec.containers[0].image),
      );
      expect(pod.metadata.uid).toBe(metadata.uid);
    },
  );

  test.concurrent(
    "the original's Deployment stays while it serves the spec, and goes with the next change",
    async () => {
      const ns = await ControlplaneNamespace.empty();
      const localImageUrl = 'http://192.0.2.5:6190/images/os.qcow2/compressed-os.qcow2';
      const paused = server();
      paused.metadata.annotations = { 'plinth.internal/paused': 'true' };
      const owner = await ns.put({ ...paused, status: { localImageUrl, provisionIp: '192.0.2.5' } });
      const labels = { deployment: 'images-provisionserver-deployment' };
      const container = { name: 'init', image: 'x', env: [{ name: 'RHEL_IMAGE_URL', value: SOURCE }] };
      const template = {
        metadata: { labels },
        spec: { initContainers: [container], containers: [{ name: 'httpd', image: 'x' }] },
      };
      const spec = { selector: { matchLabels: labels }, template };
      await ns.put(object(Deployment, 'images', { spec }, { ownerReferences: [controllerReference(owner)] }));
      const [{ metadata }] = await ns.eventually(async () => {
        const pods = await ns.list(Pod, labels);
        expect(pods).toHaveLength(1);
        return pods;
      });
      await ns.setStatus(Pod, metadata.name, {
        phase: 'Running',
        conditions: [{ type: 'Ready', status: 'True' }],
      });
      await ns.until(Deployment, 'images', ({ status }) => expect(status.readyReplicas).toBe(1));

      await ns.annotate(...SERVER, { 'plinth.internal/paused': null });
      expect((await ns.provisioned(...SERVER)).status.localImageUrl).toBe(localImageUrl);
      expect(await ns.get(...POD)).toBeUndefined();
      await ns.setSpec(...SERVER, { port: 6191 });
      await ns.gone(Deployment, 'images');
      await ns.reports(...SERVER, 'Provisioning/', 'Pod images-image-server');
    },
  );
}
