import { setTimeout } from 'node:timers/promises';
import { groupBy, nameOf } from '@plinth/api-kubernetes';
import { IpPool } from '@plinth/api-vino';
import { RESOURCES } from '../apps';
import { type Cluster, type ClusterOptions, withCluster } from '../cluster/connect';
import { explain } from '../explain';
import { count, type Format, paint, print, printable } from '../output/print';
import { type Branch, flatten, isHealthy, ownCauses, treeOf } from '../tree';

interface Options extends ClusterOptions {
  readonly output: Format;
  readonly wait?: boolean;
  /** In seconds. */
  readonly timeout: number;
}

const POLL_MS = 1000;
const MARKS = {
  Ready: paint('green', '✔'),
  Waiting: paint('yellow', '…'),
  Deleting: paint('yellow', '…'),
  Stalled: paint('red', '✘'),
};

async function readTree(cluster: Cluster): Promise<Branch[]> {
  const lists = await Promise.all(
    RESOURCES.filter((kind) => kind !== IpPool).map((kind) => cluster.list(kind, cluster.scope)),
  );
  return treeOf(lists.flat());
}

function draw(branches: readonly Branch[], all: readonly Branch[], indent = ''): string[] {
  return branches.flatMap((branch, index) => {
    const [fork, trunk] = index === branches.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
    const head = `${indent}${fork}${MARKS[branch.state]} ${nameOf(branch.object)}`;
    const below = flatten(branch.children).length;
    if (isHealthy(branch)) return below > 0 ? `${head} ${paint('dim', `and ${below} below it`)}` : head;
    const notes = Object.entries(explain(branch, all)).map(
      ([label, text]) => `${label === 'waitsFor' ? 'waits for' : `${label}:`} ${printable(text)}`,
    );
    return [
      branch.state === 'Ready' ? head : `${head} (${branch.state})`,
      ...notes.map((note) => `${indent}${trunk}${below > 0 ? '│' : ' '} ${note}`),
      ...draw(branch.children, all, indent + trunk),
    ];
  });
}

const toData = (branch: Branch, all: readonly Branch[]): object => ({
  kind: branch.object.kind,
  namespace: branch.object.metadata.namespace,
  name: branch.object.metadata.name,
  state: branch.state,
  ...explain(branch, all),
  children: branch.children.map((child) => toData(child, all)),
});

const tally = (all: readonly Branch[]) =>
  `${all.filter(({ state }) => state === 'Ready').length} of ${count(all.length, 'object')} ready`;

const isDone = (roots: readonly Branch[]) => roots.length > 0 && roots.every(isHealthy);

async function awaitReady(cluster: Cluster, seconds: number): Promise<Branch[]> {
  const deadline = performance.now() + seconds * 1000;
  let said = '';
  for (;;) {
    const roots = await readTree(cluster);
    if (isDone(roots) || performance.now() >= deadline) return roots;
    const all = flatten(roots);
    const pending = all.filter((branch) => ownCauses(branch, all).length > 0);
    const first = pending.find(({ state }) => state === 'Stalled') ?? pending[0];
    const progress = `${tally(all)}${first ? `; ${nameOf(first.object)}: ${printable(first.message)}` : ''}`;
    if (progress !== said) console.error(progress);
    said = progress;
    await setTimeout(POLL_MS);
  }
}

/** Exits 0 if there are objects and all are ready, and 1 otherwise. */
export const status = (options: Options): Promise<number> =>
  withCluster(options, async (cluster) => {
    const roots = await (options.wait ? awaitReady(cluster, options.timeout) : readTree(cluster));
    const all = flatten(roots);
    const none = `There is no object of Plinth's kinds in ${cluster.scope ? `namespace ${cluster.scope}; -A looks in all` : 'any namespace'}.`;
    print(options.output, { ready: isDone(roots), objects: roots.map((root) => toData(root, all)) }, () => [
      ...[...groupBy(roots, ({ object }) => object.metadata.namespace ?? '')].flatMap(
        ([namespace, branches]) => [paint('bold', namespace), ...draw(branches, all)],
      ),
      roots.length === 0 ? none : tally(all),
    ]);
    return isDone(roots) ? 0 : 1;
  });
