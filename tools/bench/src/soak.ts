import { setTimeout } from 'node:timers/promises';
import { complete, nameOf, Namespace } from '@plinth/api-kubernetes';
import { Random } from '@plinth/lab/random';
import {
  claimsReady,
  damage,
  edit,
  namespaceOfRun,
  replay,
  startLab,
  startStandIns,
  LIFECYCLES,
  type Lifecycle,
  Recorder,
} from '@plinth/faults';
import { type Lab, until } from '@plinth/lab';
import { type Figure, median, shown } from './figure';
import { during, growthOf, SAMPLES_PER_MINUTE } from './growth';
import { mebibytes, rest, writesSince } from './process';

const MINUTE_MS = 60_000;
const CHURN_MINUTES = 10;
const QUIET_MINUTES = 5;

/** Creates, edits, damages and deletes a lifecycle's objects again and again, and leaves them ready. */
async function churn(
  lab: Lab,
  recorder: Recorder,
  lifecycle: Lifecycle,
  namespace: string,
  isOver: () => boolean,
) {
  const { client } = lab;
  const history = recorder.follow(namespace);
  const context = {
    lifecycle,
    client,
    namespace,
    random: new Random(1),
    objects: () => replay(history),
    countInjection: () => undefined,
  };
  const settle = (phase: string) =>
    until(
      async () => {
        const lists = await Promise.all(lifecycle.awaited.map((kind) => client.list(kind, { namespace })));
        const late = lists
          .flatMap(({ items }) => items)
          .find((object) => phase === 'delete' || !claimsReady(object));
        if (late) throw new Error(`after ${phase}, ${nameOf(late)} is ${JSON.stringify(late.status)}`);
      },
      { timeoutMs: 3 * MINUTE_MS },
    );
  async function execute(phase: 'create' | 'delete'): Promise<void> {
    for (const action of lifecycle.phases[phase]) await action(client, namespace);
    await settle(phase);
  }
  await execute('create');
  while (!isOver()) {
    await edit(context);
    await damage(context);
    await settle('damage');
    await execute('delete');
    await execute('create');
  }
}

async function soak(lab: Lab): Promise<Figure[]> {
  const standIns = await startStandIns(lab);
  const recorder = await Recorder.start(lab);
  const parts = LIFECYCLES.map((lifecycle, index) => ({ lifecycle, namespace: namespaceOfRun(index) }));
  for (const { lifecycle, namespace } of parts) {
    await lab.client.create(Namespace, complete(Namespace, { metadata: { name: namespace } }));
    await lifecycle.prepare?.(standIns, namespace);
  }
  const resolve = `--resolve=${standIns.keystone.resolutions(parts.map(({ namespace }) => namespace))}`;
  const apps = await Promise.all(
    parts.map(async ({ lifecycle: { app: name, flags }, namespace }) => {
      const served = parts.filter(({ lifecycle }) => [lifecycle.app, lifecycle.helper].includes(name));
      const own = name === 'keystone' ? [resolve] : (flags?.(name, { namespace, keystone: '' }) ?? []);
      const args = [`--namespaces=${served.map((part) => part.namespace).join()}`, ...own];
      return { name, process: await lab.startApp(name, { args }), sizes: new Array<number>() };
    }),
  );

  const end = performance.now() + CHURN_MINUTES * MINUTE_MS;
  const sample = () => apps.forEach(({ process, sizes }) => sizes.push(mebibytes(process, 'RssAnon')));
  const sampler = setInterval(sample, MINUTE_MS / SAMPLES_PER_MINUTE);
  const churns = parts.map(({ lifecycle, namespace }) =>
    churn(lab, recorder, lifecycle, namespace, () => performance.now() > end),
  );
  await Promise.all(churns).finally(() => clearInterval(sampler));
  for (const { process } of apps) await rest(lab, process);
  const reconciles = await Promise.all(
    apps.map(({ process }) => process.metric('controller_runtime_reconcile_total')),
  );

  console.error(`  ${QUIET_MINUTES} minutes of rest`);
  const restedAt = Date.now();
  await setTimeout(QUIET_MINUTES * MINUTE_MS);
  for (const { process } of apps) await process.idle();
  const writes = writesSince(lab, restedAt);
  return [
    ...apps.map(({ name, sizes }, index) => ({
      group: `Growth in ${CHURN_MINUTES} minutes of churn`,
      what: name,
      unit: 'MiB',
      value: growthOf(sizes),
      detail: `${[0, 2, 4, 6, 8].map((minute) => shown(median(during(sizes, minute, minute + 2)))).join(', ')} MiB; ${shown(reconciles[index] ?? 0)} reconciles`,
    })),
    {
      group: 'Writes',
      what: `All five, converged, for ${QUIET_MINUTES} minutes`,
      value: writes.length,
      unit: '',
      atMost: 0,
      detail: writes[0] ? `the first to ${writes[0].resource} ${writes[0].name}` : 'Leases aside',
    },
  ];
}

export async function measureSoak(): Promise<Figure[]> {
  const lab = await startLab();
  return soak(lab).finally(() => lab.stop());
}
