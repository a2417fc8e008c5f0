import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Deployment, Job, Namespace, Pod, ServiceAccount } from '@plinth/api-kubernetes';
import { type AppOptions, type AppProcess, type Lab, releasedBuild, until } from '@plinth/lab';
import { type Item, item, secret, times } from '@plinth/lab-workloads';
import { type Figure, shown } from './figure';
import { cpuMs, inBareLab, inParallel, mebibytes, socketsOf } from './process';

/** V8 gives back what start-up needed once a process has been idle for a while. */
const SETTLE_MS = 45_000;
const MINUTE_MS = 60_000;
const OTHERS = 5000;

/** It collects garbage on a signal, and then says so in its log. */
const COLLECTOR = `process.on('SIGUSR2', () => { gc(); console.log('{"collected":' + process.memoryUsage().heapUsed + '}'); })`;
const NODE_FLAGS = ['--expose-gc', `--import=data:text/javascript,${encodeURIComponent(COLLECTOR)}`];

type Use = Record<'memory' | 'heap' | 'cpu' | 'sockets', number>;

/** What a process really holds on to. Its resident memory also counts the garbage of its first lists. */
function liveHeap(app: AppProcess): Promise<number> {
  app.signal('SIGUSR2');
  return until(() => {
    const bytes = app.records().find((record) => 'collected' in record)?.collected;
    if (typeof bytes !== 'number') throw new Error('the app has not collected its garbage yet');
    return bytes / 2 ** 20;
  });
}

/** What each process holds after a minute of rest, and the CPU that it has used in that minute. */
async function atRest(apps: readonly AppProcess[]): Promise<Map<AppProcess, Use>> {
  await setTimeout(SETTLE_MS);
  const before = new Map(apps.map((app) => [app, cpuMs(app)]));
  await setTimeout(MINUTE_MS);
  const uses = [...before].map(
    ([app, cpu]) =>
      [app, { memory: mebibytes(app, 'VmRSS'), cpu: cpuMs(app) - cpu, sockets: socketsOf(app) }] as const,
  );
  const whole = new Map<AppProcess, Use>();
  for (const [app, use] of uses) whole.set(app, { ...use, heap: await liveHeap(app) });
  await Promise.all(apps.map((app) => app.stop()));
  return whole;
}

async function startEach(
  lab: Lab,
  groups: readonly (readonly string[])[],
  leases: string,
  optionsOf: (names: readonly string[]) => AppOptions = () => ({}),
): Promise<AppProcess[]> {
  const apps = [];
  for (const names of groups) {
    const app = await lab.startApp(names, {
      leaseNamespace: `${leases}-${names.length}`,
      nodeFlags: NODE_FLAGS,
      ...optionsOf(names),
    });
    await app.idle();
    apps.push(app);
  }
  return apps;
}

function unrelated(index: number): Item[] {
  const metadata = { namespace: 'others', name: `other-${index}`, labels: { app: `other-${index}` } };
  const spec = { containers: [{ name: 'main', image: 'other' }], automountServiceAccountToken: false };
  const template = { metadata: { labels: metadata.labels }, spec };
  return [
    secret('others', metadata.name, { value: randomBytes(5120).toString('hex') }),
    item(Pod, metadata, { spec }),
    item(Job, metadata, { spec: { template: { spec: { ...spec, restartPolicy: 'Never' } } } }),
    item(Deployment, metadata, { spec: { selector: { matchLabels: metadata.labels }, template } }),
  ];
}

export const measureIdle = (names: readonly string[]): Promise<Figure[]> =>
  inBareLab(async (lab) => {
    const create = (items: readonly Item[]) =>
      inParallel(items, ({ kind, object }) => lab.client.create(kind, object));
    const alone = names.map((name) => [name]);
    const groups = [...alone, names];
    const namespaces = times(50, (index) => `tenant-${index}`);
    await create(['others', ...namespaces].map((name) => item(Namespace, { name })));
    const build = await releasedBuild();
    const packages = await lab.startApp('netconfig', {
      bundle: resolve('dist/tools/bench/baseline.js'),
      nodeFlags: NODE_FLAGS,
    });
    const released = await startEach(lab, alone, 'released', (one) => ({
      bundle: build.bundleOf(one.join()),
    }));
    const current = await startEach(lab, groups, 'empty');
    const limited = await startEach(lab, [['keystone']], 'limited', () => ({
      args: [`--namespaces=${namespaces.join()}`],
    }));
    const empty = await atRest([packages, ...released, ...current, ...limited]);

    await create([item(ServiceAccount, { namespace: 'others', name: 'default' })]);
    await create(times(OTHERS, unrelated).flat());
    const again = await startEach(lab, groups, 'crowded');
    const uses = new Map([...empty, ...(await atRest(again))]);
    const of = (app: AppProcess | undefined, what: keyof Use) => (app && uses.get(app)?.[what]) ?? NaN;

    const figuresFor = (group: string, what: keyof Use, unit: string) =>
      groups.map((apps, index): Figure => {
        const compared = apps.length === 1 ? [`the release ${shown(of(released[index], what))} ${unit}`] : [];
        return {
          group,
          what: apps.length === 1 ? apps.join() : 'All five in one process',
          value: of(current[index], what),
          unit,
          detail: [`${shown(of(again[index], what))} ${unit} beside others' objects`, ...compared].join('; '),
        };
      });
    return [
      ...figuresFor('Idle memory', 'memory', 'MiB'),
      { group: 'Idle memory', what: 'The packages alone', value: of(packages, 'memory'), unit: 'MiB' },
      ...figuresFor('Idle heap, without garbage', 'heap', 'MiB'),
      ...figuresFor('Idle CPU in a minute', 'cpu', 'ms'),
      {
        group: 'Open sockets',
        what: 'keystone with 50 names in --namespaces',
        value: of(limited[0], 'sockets'),
        unit: '',
        atMost: 50,
        detail: `${shown(of(limited[0], 'memory'))} MiB, and ${shown(of(limited[0], 'cpu'))} ms of CPU in a minute`,
      },
    ];
  });
