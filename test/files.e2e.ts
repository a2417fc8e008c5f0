import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { condaTool } from '@plinth/lab';
import { promtool, RELEASES } from '@plinth/lab-node';
import { parse, parseAllDocuments, stringify } from 'yaml';

// What is shipped, judged by the programs that read it. The full lab's set-up installs those.

const run = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' });
const render = async (...values) =>
  parseAllDocuments(
    run(
      await condaTool('helm'),
      'template',
      'plinth',
      'deploy/chart',
      '--namespace=plinth-system',
      ...values.map((value) => `--set=${value}`),
    ),
  ).map((document) => document.toJS());
const named = (objects, kind) =>
  objects
    .filter((object) => object.kind === kind)
    .map(({ metadata }) => [metadata.namespace, metadata.name].filter(Boolean).join('/'));

test('the workflows pass actionlint', async () => {
  expect(
    run(await condaTool('actionlint'), '.github/workflows/check.yml', '.github/workflows/release.yml'),
  ).toBe('');
});

test("the chart passes Helm's lint, and has the package's version", async () => {
  expect(run(await condaTool('helm'), 'lint', 'deploy/chart')).toContain('0 chart(s) failed');
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(parse(readFileSync('deploy/chart/Chart.yaml', 'utf8'))).toMatchObject({
    version,
    appVersion: version,
  });
});

test('each app is enabled, sized and scaled on its own', async () => {
  const objects = await render(
    'netconfig.enabled=false',
    'keystone.replicas=3',
    'keystone.resources.limits.memory=1Gi',
    'placement.flags.release-version=$(HOME)',
    'monitoring.serviceMonitor=true',
  );
  const deployments = Object.fromEntries(
    objects
      .filter(({ kind }) => kind === 'Deployment')
      .map(({ spec }) => [
        spec.template.spec.containers[0].name,
        { ...spec.template.spec.containers[0], replicas: spec.replicas },
      ]),
  );
  expect(
    Object.entries(deployments).map(([name, { replicas, resources }]) => [
      name,
      replicas,
      resources.limits.memory === '1Gi',
    ]),
  ).toEqual([
    ['controlplane', 1, false],
    ['keystone', 3, true],
    ['placement', 1, false],
    ['vino-bmh', 1, false],
  ]);
  expect(deployments.placement.args).toContain('--release-version=$$(HOME)');
  for (const kind of ['PodDisruptionBudget', 'ServiceMonitor'])
    expect(named(objects, kind)).toEqual(named(objects, 'Deployment'));
  expect(named(objects, 'PodMonitor')).toHaveLength(1);
  // Rendered without a cluster, it cannot know that the core kinds are free.
  expect(
    named(objects, 'CustomResourceDefinition').filter((name) => /netconfigs|core\.openstack/.test(name)),
  ).toEqual([]);
});

test('the combined Deployment runs the apps that have none of their own, with their flags and rights', async () => {
  const objects = await render(
    'combined.enabled=true',
    'netconfig.runsIn=own',
    'keystone.runsIn=both',
    'keystone.flags.shards=2',
    'vino-bmh.enabled=false',
    'monitoring.serviceMonitor=true',
  );
  const deployments = ['keystone', 'netconfig', 'combined'].map((name) => `plinth-system/plinth-${name}`);
  for (const kind of ['Deployment', 'PodDisruptionBudget', 'ServiceMonitor'])
    expect(named(objects, kind).sort()).toEqual(deployments.toSorted());
  const find = (kind, name) =>
    objects.find((each) => each.kind === kind && each.metadata.name === `plinth-${name}`);
  const [{ image, args }] = find('Deployment', 'combined').spec.template.spec.containers;
  expect([image, args.slice(0, 4)]).toEqual([
    'localhost/plinth/cli:0.1.0',
    ['run', 'controlplane', 'keystone', 'placement'],
  ]);
  expect(args).toContain('--keystone.shards=2');
  expect(
    ['netconfig', 'keystone', 'placement'].map((app) =>
      find('ClusterRoleBinding', app).subjects.map(({ name }) => name),
    ),
  ).toEqual([
    ['plinth-netconfig'],
    ['plinth-keystone', 'plinth-combined'],
    ['plinth-placement', 'plinth-combined'],
  ]);
});

test('each release in deploy/images is published, tested and on offer, and the newest is the default', async () => {
  const releases = RELEASES.filter(({ context }) => context === 'deploy/images').map(({ name }) => name);
  const { jobs } = parse(readFileSync('.github/workflows/release.yml', 'utf8'));
  expect([jobs.openstack.strategy.matrix.release, readdirSync('deploy/images').sort()]).toEqual([
    releases,
    [...releases, 'Containerfile'],
  ]);
  const initialImages = async (...values) =>
    (await render('image.repository=example.org/p', 'image.tag=v7', ...values))
      .filter(({ kind }) => kind === 'Deployment')
      .flatMap(({ spec }) => spec.template.spec.containers[0].args)
      .flatMap((argument) => /^--initial-image=(.*)/.exec(argument)?.[1] ?? []);
  const [earlier, newest] = releases.map((name) => `example.org/p/openstack-${name}:v7`);
  expect(await initialImages()).toEqual([newest, newest]);
  expect(
    await initialImages(`openstack.release=${releases[0]}`, 'placement.flags.initial-image=mine'),
  ).toEqual([earlier, 'mine']);
  await expect(render('openstack.release=2023.1')).rejects.toThrow('/openstack/release');
});

test.each(['keystone.replica=3', 'keystone.flags.loglevel=debug', 'vino.enabled=false'])(
  'the misspelt value %s is refused',
  async (value) => {
    await expect(render(value)).rejects.toThrow(
      /additional properties '(replica|loglevel|vino)' not allowed/,
    );
  },
);

test('no role has a wildcard, and limited to namespaces none reaches Secrets elsewhere', async () => {
  const unlimited = await render();
  const limited = await render('namespaces={a,b}', 'controlplane.flags.host-namespace=metal');
  expect(JSON.stringify([...unlimited, ...limited].flatMap(({ rules }) => rules ?? []))).not.toContain('*');
  const allowing = (verb) =>
    limited.filter(({ rules }) =>
      rules?.some(({ resources, verbs }) => resources.includes('secrets') && verbs.includes(verb)),
    );
  expect(named(allowing('get'), 'ClusterRole')).toEqual([]);
  expect(named(allowing('create'), 'Role').sort()).toEqual([
    ...['a', 'b'].flatMap((namespace) =>
      ['controlplane', 'keystone', 'placement'].map((app) => `${namespace}/plinth-${app}`),
    ),
    'metal/plinth-controlplane-host-namespace',
    'vino-system/plinth-vino-bmh-runtime-namespace',
  ]);
});

test('Prometheus raises each alert for the object in trouble, and for no other', async () => {
  const series = {
    'plinth_object_stalled{kind="Vino",namespace="a",name="lab"}': 1,
    'plinth_service_up{kind="KeystoneAPI",namespace="down",name="k"}': 0,
    // Namesakes, as OpenShift's Prometheus stores them.
    'plinth_service_up{kind="KeystoneAPI",namespace="plinth",exported_namespace="down",name="k"}': 0,
    'plinth_service_up{kind="KeystoneAPI",namespace="plinth",exported_namespace="up",name="k"}': 1,
    'plinth_service_up{kind="KeystoneAPI",namespace="slow",name="k"}': 1,
    'plinth_service_degraded{kind="KeystoneAPI",namespace="down",name="k"}': 0,
    'plinth_service_degraded{kind="KeystoneAPI",namespace="slow",name="k"}': 1,
    'plinth_netconfig_pool_size{namespace="a",subnet="full"}': 100,
    'plinth_netconfig_pool_used{namespace="a",subnet="full"}': 95,
    'plinth_netconfig_pool_size{namespace="a",subnet="roomy"}': 100,
    'plinth_netconfig_pool_used{namespace="a",subnet="roomy"}': 50,
    'plinth_vino_pool_used{pool="full"}': 19,
    'plinth_vino_pool_free{pool="full"}': 1,
    'plinth_vino_pool_used{pool="roomy"}': 1,
    'plinth_vino_pool_free{pool="roomy"}': 19,
    'plinth_keystone_key_rotation_due_timestamp_seconds{namespace="late"}': 0,
    'plinth_keystone_key_rotation_due_timestamp_seconds{namespace="timely"}': 7000,
  };
  const firing = [
    'alertname="PlinthServiceDown",kind="KeystoneAPI",namespace="plinth",exported_namespace="down",name="k"',
    'alertname="PlinthServiceDown",kind="KeystoneAPI",namespace="down",name="k"',
    'alertname="PlinthServiceDegraded",kind="KeystoneAPI",namespace="slow",name="k"',
    'alertname="PlinthObjectStalled",kind="Vino",namespace="a",name="lab"',
    'alertname="PlinthPoolNearlyFull",namespace="a",subnet="full"',
    'alertname="PlinthPoolNearlyFull",pool="full"',
    'alertname="PlinthKeyRotationOverdue",namespace="late"',
  ];
  const expectation = {
    expr: 'ALERTS',
    eval_time: '2h',
    exp_samples: firing.map((labels) => ({
      labels: `ALERTS{alertstate="firing",severity="${labels.includes('Down') ? 'critical' : 'warning'}",${labels}}`,
      value: 1,
    })),
  };
  const input = Object.entries(series).map(([name, value]) => ({ series: name, values: `${value}+0x130` }));
  const folder = mkdtempSync(join(tmpdir(), 'plinth-alerts-'));
  const [{ spec }] = (await render('monitoring.alerts=true')).filter(({ kind }) => kind === 'PrometheusRule');
  writeFileSync(join(folder, 'rules.yaml'), stringify(spec));
  writeFileSync(
    join(folder, 'test.yaml'),
    stringify({
      rule_files: ['rules.yaml'],
      tests: [{ interval: '1m', input_series: input, promql_expr_test: [expectation] }],
    }),
  );
  try {
    expect(run(promtool(), 'test', 'rules', join(folder, 'test.yaml'))).toContain('SUCCESS');
  } finally {
    rmSync(folder, { recursive: true });
  }
});
