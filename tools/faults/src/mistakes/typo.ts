import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRecord, type Kind, type KubeObject, nameOf, type ObjectRef } from '@plinth/api-kubernetes';
import type { Random } from '@plinth/lab/random';
import { until } from '@plinth/lab';
import { EXAMPLES, NAMESPACE } from '@plinth/lab-start';
import { RESOURCES } from '@plinth/cli/apps';
import { hasCode, messageOf } from '@plinth/runtime';
import { parseAllDocuments } from 'yaml';
import { changesBetween, inventoryOf, isCa, lossesIn } from './inventory';
import type { Cloud } from './cloud';
import { type Typo, typosOf } from './typos';

interface Example {
  readonly kind: Kind;
  readonly ref: ObjectRef;
  readonly spec: unknown;
}

export interface Verdict {
  readonly injections: number;
  readonly problems: readonly string[];
}

function examplesOf(app: string): Example[] {
  const folder = join(EXAMPLES, app);
  return readdirSync(folder)
    .flatMap((file) => [...parseAllDocuments(readFileSync(join(folder, file), 'utf8'))])
    .map((document): unknown => document.toJS())
    .filter(isRecord)
    .flatMap(({ apiVersion, kind: name, metadata, spec }) => {
      const kind = RESOURCES.find(
        (each) => each.kind === name && String(apiVersion).startsWith(`${each.group}/`),
      );
      return kind && isRecord(metadata)
        ? { kind, ref: { namespace: NAMESPACE, name: String(metadata.name) }, spec }
        : [];
    });
}

/** False if the API server refuses the spec, as it would for kubectl. */
function store({ lab }: Cloud, { kind, ref }: Example, spec: unknown): Promise<boolean> {
  return until(async () => {
    const live = await lab.client.get(kind, ref);
    if (!live) throw new Error(`${kind.kind} ${ref.name} is gone`);
    const next = { ...live, spec };
    return lab.client.replace(kind, next).then(
      () => true,
      (error: unknown) => {
        if (hasCode(error, 400, 422)) return false;
        throw error;
      },
    );
  });
}

/** Keystone's users and services. A typo may add to them, as it cannot be told from a change. */
const catalogOf = ({ standIns }: Cloud) =>
  ['users', 'services'].flatMap((collection) =>
    standIns.keystone
      .cloud(NAMESPACE)
      .all(collection)
      .map(({ id, name }) => `${String(name)} (${id}) of Keystone's ${collection}`),
  );

/** What the typo broke, or undefined if it was refused. It throws if the cloud does not recover. */
async function tryTypo(cloud: Cloud, example: Example, typo: Typo): Promise<string[] | undefined> {
  const before = cloud.objects();
  const catalog = catalogOf(cloud);
  const start = cloud.history.length;
  if (!(await store(cloud, example, typo.value))) return undefined;
  await cloud.rest();
  if (!(await store(cloud, example, example.spec))) throw new Error('the correction is refused');
  await cloud.converge();
  // A typo may switch TLS on, and no CA is ever deleted. Those that were there must be unchanged.
  const isNewCa = (object: KubeObject) =>
    isCa(object) && !before.some((old) => nameOf(old) === nameOf(object));
  const after = cloud.objects().filter((object) => !isNewCa(object));
  return [
    ...lossesIn(before, cloud.history.slice(start)),
    ...changesBetween(inventoryOf(before), inventoryOf(after)),
    ...catalog.filter((entry) => !catalogOf(cloud).includes(entry)).map((entry) => `${entry} is gone`),
  ];
}

/** Makes each typo in an app's examples, in a seeded order, and takes it back. It stops after `limit` that were stored. */
export async function tryTypos(cloud: Cloud, app: string, random: Random, limit: number): Promise<Verdict> {
  const all = examplesOf(app).flatMap((example) =>
    typosOf(example.spec, 'spec').map((typo) => ({ example, typo })),
  );
  const problems: string[] = [];
  let injections = 0;
  for (const { example, typo } of random.shuffled(all)) {
    if (injections >= limit) break;
    const heading = `${example.kind.kind} ${example.ref.name}, ${typo.description}:`;
    try {
      const broken = await tryTypo(cloud, example, typo);
      if (broken) injections++;
      if (broken?.length) problems.push([heading, ...broken.slice(0, 4)].join('\n    '));
    } catch (error) {
      return { injections: injections + 1, problems: [...problems, `${heading}\n    ${messageOf(error)}`] };
    }
  }
  return { injections, problems };
}
