import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { complete, Namespace } from '@plinth/api-kubernetes';
import type { AppProcess, Lab } from '@plinth/lab';
import { secret, times } from '@plinth/lab-workloads';
import { type Figure, shown } from './figure';
import { inBareLab, inParallel, mebibytes } from './process';

/** V8 gives back what start-up needed once a process has been idle for a while. */
const SETTLE_MS = 45_000;

async function atRest(lab: Lab, names: readonly string[], round: string, more: readonly AppProcess[] = []) {
  const apps = [];
  for (const name of names) apps.push(await lab.startApp(name, { leaseNamespace: round }));
  for (const app of apps) await app.idle();
  await setTimeout(SETTLE_MS);
  const sizes = [...apps, ...more].map((app) => mebibytes(app, 'VmRSS'));
  await Promise.all([...apps, ...more].map((app) => app.stop()));
  return sizes;
}

export const measureIdleMemory = (names: readonly string[]): Promise<Figure[]> =>
  inBareLab(async (lab) => {
    const packages = await lab.startApp('netconfig', {
      bundle: resolve('dist/tools/bench/baseline.js'),
    });
    const empty = await atRest(lab, names, 'empty', [packages]);
    const baseline = empty.at(-1) ?? NaN;

    await lab.client.create(Namespace, complete(Namespace, { metadata: { name: 'others' } }));
    const secrets = times(5000, (index) =>
      secret('others', `other-${index}`, { value: randomBytes(5120).toString('hex') }),
    );
    await inParallel(secrets, ({ kind, object }) => lab.client.create(kind, object));
    const crowded = await atRest(lab, names, 'crowded');
    return names.map((what, index) => ({
      group: 'Idle memory',
      what,
      value: empty[index] ?? NaN,
      unit: 'MiB',
      detail: `${shown(crowded[index] ?? NaN)} MiB beside 5,000 Secrets; the packages alone ${shown(baseline)} MiB`,
    }));
  });
