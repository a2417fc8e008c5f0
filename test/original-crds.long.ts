import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as director from '@plinth/api-director';
import * as identity from '@plinth/api-keystone';
import { Deployment, Event, resourceName, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost, VirtualMachine } from '@plinth/api-machines';
import { CoreControlPlane, PlacementApi } from '@plinth/api-placement';
import { Hypervisor, Vino } from '@plinth/api-vino';
import { APPS } from '@plinth/cli/apps';
import { findCondition, isReady } from '@plinth/conditions';
import { isWrite, Lab, upstreamFolder } from '@plinth/lab';
import { FOREIGN_KINDS, NAMESPACE, startEnvironment } from '@plinth/lab-start';
import { kindsIn, object, TestNamespace } from '@plinth/lab/testing';
import { blocksOf, openTerminal } from './guide';

// Another operator's update puts the originals' CRDs back under the examples. One story, in order.

const { BaremetalSet, ControlPlane, IpSet, NetConfig, VmSet } = director;
const { KeystoneApi, KeystoneEndpoint, KeystoneService } = identity;

const theirCrds = () =>
  ['osp-director', 'keystone', 'placement', 'vino'].flatMap((original) => {
    const folder = join(upstreamFolder(), original, 'current/crds');
    return readdirSync(folder)
      .filter((name) => !name.startsWith('core.'))
      .map((name) => `--filename=${join(folder, name)}`);
  });

let lab, ns, apps, startApps, before;

const ready = (kind, name) =>
  ns.until(kind, name, (live) =>
    expect(
      live?.status?.conditions && [isReady(live), findCondition(live.status.conditions, 'Ready').message],
    ).toEqual([true, expect.anything()]),
  );

/** Each object that runs something. */
async function workloads() {
  const all = [
    await ns.get(Deployment, 'keystone'),
    ...(await ns.list(VirtualMachine)),
    ...(await lab.client.list(Hypervisor)).items,
  ];
  return Object.fromEntries(
    all.map(({ kind, metadata, spec }) => [`${kind} ${metadata.name}`, [metadata.uid, spec]]),
  );
}

async function idle() {
  for (const app of [...apps, ...apps]) await app.idle();
}

(upstreamFolder() ? describe : describe.skip)("under the originals' CRDs (needs PLINTH_UPSTREAM)", () => {
  beforeAll(async () => {
    lab = await Lab.start({ crds: ['deploy/crds', 'deploy/optional-crds'], foreignKinds: FOREIGN_KINDS });
    ns = new TestNamespace(lab, NAMESPACE, {
      kinds: [...kindsIn(director), ...kindsIn(identity)],
      timeoutMs: 60_000,
    });
    const environment = await startEnvironment({ lab, image: undefined });
    const argsOf = (app) =>
      Object.entries(environment.flags.get(app)).map(([flag, value]) => `--${flag}=${value}`);
    startApps = async () =>
      (apps = await Promise.all(APPS.map(({ name }) => lab.startApp(name, { args: argsOf(name) }))));
    await startApps();
    await environment.runExamples(AbortSignal.timeout(400_000));
    await idle();
    before = await workloads();

    await lab.kubectl(['replace', ...theirCrds()]);
    await ns.eventually(async () =>
      expect((await ns.get(KeystoneApi, 'keystone')).spec.externalCache).toBeUndefined(),
    );
    // A cache would go on showing the fields until each object changes.
    await Promise.all(apps.map((app) => app.stop('SIGTERM')));
    await startApps();
  }, 600_000);

  afterAll(() => lab?.stop());

  test.each(
    [
      [KeystoneApi, 'keystone', 'spec.externalCache'],
      [ControlPlane, 'overcloud', 'spec.virtualMachineRoles.*.rootDisk'],
      [VmSet, 'control', 'spec.rootDisk'],
      [Vino, 'lab', 'spec.nodes.*.cpus'],
    ].map(([kind, name, field]) => ({ kind, name, field })),
  )('a $kind.kind that has lost $field stalls, and names it', async ({ kind, name, field }) => {
    await ns.until(kind, name, ({ status }) =>
      expect(findCondition(status.conditions, 'Stalled')).toMatchObject({
        reason: 'FieldsLost',
        message: expect.stringContaining(field),
      }),
    );
    await idle();
    expect(await workloads()).toEqual(before);
  });

  test('netconfig issues addresses, and controlplane claims a machine', async () => {
    await ns.put(
      object(IpSet, 'later', { spec: { roleName: 'Later', hostCount: 1, networks: ['ctlplane'] } }),
    );
    expect((await ready(IpSet, 'later')).status.hosts['later-0'].ipaddresses.ctlplane).toMatch(/\/\d+$/);
    const [set] = await ns.list(BaremetalSet);
    await ns.patch(BaremetalSet, set.metadata.name, { spec: { count: set.spec.count + 1 } });
    await ns.until(BaremetalSet, set.metadata.name, ({ status }) =>
      expect(status.provisioningStatus.readyCount).toBe(set.spec.count + 1),
    );
    await ready(NetConfig, (await ns.names(NetConfig))[0]);
  });

  test('keystone registers a service and its endpoint, and placement scales', async () => {
    const { spec } = await ns.get(KeystoneService, 'glance');
    await ns.put(
      object(KeystoneService, 'nova', {
        spec: { ...spec, serviceName: 'nova', serviceType: 'compute', serviceUser: 'nova' },
      }),
      object(KeystoneEndpoint, 'nova', {
        spec: { serviceName: 'nova', endpoints: { public: 'https://nova.example.org' } },
      }),
    );
    await ready(KeystoneService, 'nova');
    expect((await ready(KeystoneEndpoint, 'nova')).status.endpointIDs.public).toBeDefined();
    await ns.patch(CoreControlPlane, 'cloud', { spec: { placement: { template: { replicas: 2 } } } });
    await ns.until(PlacementApi, 'placement', ({ status }) => expect(status.readyCount).toBe(2));
    await ready(PlacementApi, 'placement');
  });

  test('vino-bmh makes another host once it is told to go on', async () => {
    const hosts = async () => (await lab.client.list(BareMetalHost)).items.length;
    const count = await hosts();
    await ns.edit(Vino, 'lab', ({ metadata, spec }) => {
      delete metadata.annotations['plinth.internal/lost-fields'];
      spec.nodes[0].count++;
    });
    await ns.eventually(async () => expect(await hosts()).toBe(count + 2));
    await ready(Vino, 'lab');
  });

  test('each app says which fields its CRD drops, and then writes nothing', async () => {
    const said = (await ns.list(Event))
      .filter(({ reason }) => reason === 'OlderCRD')
      .map(({ message }) => message);
    for (const [kind, field] of [
      [IpSet, 'observedGeneration'],
      [BaremetalSet, 'observedGeneration'],
      [KeystoneService, 'serviceUser'],
      [PlacementApi, 'selector'],
      [Vino, 'nodes'],
    ])
      expect(said).toContainEqual(expect.stringMatching(`${resourceName(kind)} .*status.${field}`));
    await idle();
    const writes = () => lab.audit().filter((request) => isWrite(request) && request.resource !== 'leases');
    const count = writes().length;
    await idle();
    expect(writes().slice(count)).toEqual([]);
  });

  test("Plinth's CRDs alone end no stall, and the manifests then do, with Keystone's pods and the VMs as they were", async () => {
    await lab.kubectl(['apply', '--server-side', '--force-conflicts', '-R', '-f', 'deploy/crds']);
    await ns.until(KeystoneApi, 'keystone', ({ status }) =>
      expect(status.causes).toMatchObject([{ reason: 'FieldsLost' }]),
    );
    await lab.kubectl([
      'apply',
      '-f',
      'deploy/examples/keystone',
      '-f',
      'deploy/examples/controlplane/control-plane.yaml',
    ]);
    await ready(KeystoneApi, 'keystone');
    await ready(ControlPlane, 'overcloud');
    const withoutHypervisors = (all) =>
      Object.entries(all).filter(([name]) => !name.startsWith('Hypervisor'));
    expect(withoutHypervisors(await workloads())).toEqual(withoutHypervisors(before));
  });

  test('a core control plane that has lost its database stalls, and its PlacementAPI keeps it', async () => {
    const externalDatabase = { host: 'db', name: 'placement', secret: 'absent' };
    await ns.patch(CoreControlPlane, 'cloud', { spec: { placement: { template: { externalDatabase } } } });
    const kept = ({ spec }) => expect(spec.externalDatabase).toMatchObject(externalDatabase);
    await ns.until(PlacementApi, 'placement', kept);
    await idle();
    const crd = join(
      upstreamFolder(),
      'placement/current/crds/core.openstack.org_openstackcontrolplanes.yaml',
    );
    await lab.kubectl(['replace', `--filename=${crd}`]);
    await ns.until(CoreControlPlane, 'cloud', ({ spec }) =>
      expect(spec.placement.template.externalDatabase).toBeUndefined(),
    );
    await Promise.all(apps.map((app) => app.stop('SIGTERM')));
    await startApps();
    await ns.until(CoreControlPlane, 'cloud', ({ status }) =>
      expect(findCondition(status.conditions, 'Stalled')).toMatchObject({ reason: 'FieldsLost' }),
    );
    await idle();
    kept(await ns.get(PlacementApi, 'placement'));
  });

  test("the guide to handing back clears the conditions and the login's finalizer, and changes no workload", async () => {
    await idle();
    await Promise.all(apps.map((app) => app.stop('SIGTERM')));
    const running = await workloads();
    const login = 'rabbitmq-transport-url-keystone-keystone-transport';
    const finalizers = ['example.org/other', 'openstack.org/keystoneapi-transport-consumer'];
    await ns.put(object(Secret, login, {}, { finalizers }));
    const run = await openTerminal(lab, { cwd: lab.folder });
    const heading = 'Remove what the original would not keep current';
    for (const block of blocksOf('docs/how-to/hand-back.md', 'sh', heading)) await run(block);
    await lab.kubectl(['replace', ...theirCrds()]);

    const kinds = [...kindsIn(director).filter((kind) => kind !== director.BackupRequest), Vino];
    const objects = (await Promise.all(kinds.map((kind) => ns.list(kind)))).flat();
    expect(objects.length).toBeGreaterThan(10);
    expect(objects.flatMap(({ status }) => status.conditions ?? [])).toEqual([]);
    expect((await ns.get(Secret, login)).metadata.finalizers).toEqual(['example.org/other']);
    expect(await workloads()).toEqual(running);
  });
});
