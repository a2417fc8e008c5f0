// Measures each app's peak memory and CPU time while it brings a large cloud up, which the chart's resources rest on.
import { readFileSync } from 'node:fs';
import { IpSet, ControlPlane } from '@plinth/api-director';
import { complete, isRecord, Namespace, PersistentVolumeClaim } from '@plinth/api-kubernetes';
import { CoreControlPlane } from '@plinth/api-placement';
import { Vino } from '@plinth/api-vino';
import { type AppProcess, Lab } from '@plinth/lab';
import { aggregate, baseImage, SimulatedKubeVirt, SimulatedMetal3 } from '@plinth/lab-machines';
import { SimulatedNmstate } from '@plinth/lab-network';
import { SimulatedKeystone, SimulatedKubelet, SimulatedMariaDb } from '@plinth/lab-openstack';
import { FOREIGN_KINDS, table, waitForExamples } from '@plinth/lab-start';
import { SimulatedNodes } from '@plinth/lab-vino';
import { CLOUDS, HYPERVISOR_LABELS, HYPERVISORS, manifests, WORKLOADS } from './workloads';

const peakMiB = ({ pid }: AppProcess) =>
  Math.ceil(Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid ?? 0}/status`, 'utf8'))?.[1]) / 1024);

/** Starts the stand-ins, and returns the flag that leads keystone to its own. */
async function furnish(lab: Lab): Promise<string> {
  const keystone = await SimulatedKeystone.start(lab);
  await Promise.all([
    SimulatedKubelet.start(lab, keystone),
    SimulatedNmstate.start(lab),
    SimulatedMetal3.start(lab),
  ]);
  await aggregate(lab, await SimulatedKubeVirt.start(lab));
  const [mariadb, nodes] = [await SimulatedMariaDb.start(lab), await SimulatedNodes.start(lab)];
  for (const name of ['openstack', ...CLOUDS]) {
    await lab.client.create(Namespace, complete(Namespace, { metadata: { name } }));
    await mariadb.provide(name);
  }
  for (const [index, name] of HYPERVISORS.entries())
    await nodes.add(name, { address: `203.0.113.${index + 1}`, labels: HYPERVISOR_LABELS });
  await lab.client.create(PersistentVolumeClaim, baseImage({ namespace: 'openstack', name: 'guest-image' }));
  await lab.kubectl(['apply', '-f', 'deploy/vino-bmh/daemonset-template.yaml']);
  return `--resolve=${keystone.resolutions(CLOUDS)}`;
}

async function measure(lab: Lab): Promise<string> {
  const resolve = await furnish(lab);
  const apps = await Promise.all(
    Object.entries(WORKLOADS).map(async ([name, workload]) => {
      const app = await lab.startApp(name, { args: name === 'keystone' ? [resolve] : [] });
      await app.idle();
      return { name, workload, app, atRest: peakMiB(app) };
    }),
  );
  await lab.kubectl(['create', '-f', '-'], manifests().filter(isRecord));
  await waitForExamples(
    lab,
    [IpSet, ControlPlane, Vino, CoreControlPlane],
    AbortSignal.any(apps.map(({ app }) => app.ended)),
    900_000,
  );
  const rows = apps.map(async ({ name, workload, app, atRest }) =>
    [name, workload, atRest, peakMiB(app), Math.ceil(await app.metric('process_cpu_seconds_total'))].map(
      String,
    ),
  );
  return table([['APP', 'WORK', 'EMPTY MiB', 'PEAK MiB', 'CPU SECONDS'], ...(await Promise.all(rows))]);
}

async function main(): Promise<void> {
  const lab = await Lab.start({
    crds: ['deploy/crds', 'deploy/optional-crds'],
    foreignKinds: FOREIGN_KINDS,
    say: console.error,
  });
  console.log(`Node ${process.version}\n${await measure(lab).finally(() => lab.stop())}`);
}

void main();
