import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { complete, isRecord, type Kind, type KubeObject, Namespace } from '@plinth/api-kubernetes';
import type { AuditedRequest, Lab } from '@plinth/lab';
import { APPS } from '@plinth/products';
import { inParallel } from './process';
import { PREFIX, type Scenario } from './scenarios';

/** The objects of the kinds that a scenario writes, by resource, namespace and name. */
export type Holdings = ReadonlyMap<string, { kind: Kind; object: KubeObject }>;

const pluralOf = (resource: string) => resource.replace('/status', '');
const keyOf = (resource: string, { namespace = '', name }: { namespace?: string; name: string }) =>
  `${pluralOf(resource)}/${namespace}/${name}`;

export async function holdings(lab: Lab, { app, order }: Scenario): Promise<Holdings> {
  const plurals = order.flat().map(pluralOf);
  const kinds = APPS.filter(({ name }) => name === app)
    .flatMap((each) => each.assemble(new Map()).uses.map(({ kind }) => kind))
    .filter(({ plural }) => plurals.includes(plural));
  const lists = kinds.map(async (kind) =>
    (await lab.client.list(kind)).items.map(
      (object) => [keyOf(kind.plural, object.metadata), { kind, object }] as const,
    ),
  );
  return new Map((await Promise.all(lists)).flat());
}

const twinOf = (text: string) => text.replaceAll(PREFIX, 'floor-');

/** What a client would send: the object without what the API server has filled in and would refuse. */
function sendable({ metadata, ...object }: KubeObject, part: 'content' | 'status' | 'finalizers'): string {
  const { name, namespace, labels, annotations, finalizers, ownerReferences } = metadata;
  const kept = {
    name,
    namespace,
    labels,
    annotations,
    finalizers,
    ownerReferences,
    resourceVersion: '<version>',
  };
  const { apiVersion, kind, status } = object;
  const body = {
    content: { ...object, metadata: kept, status: undefined },
    status: { apiVersion, kind, metadata: kept, status },
    finalizers: { metadata: { finalizers } },
  }[part];
  const isAssigned = (key: string) =>
    /^clusterIPs?$|controller-uid$/.test(key) || (kind === 'Job' && key === 'selector');
  return twinOf(JSON.stringify(body, (key, value: unknown) => (isAssigned(key) ? undefined : value)));
}

function pathsOf(kind: Kind, { metadata: { namespace, name } }: KubeObject) {
  const root = `${kind.group ? '/apis' : '/api'}/${kind.apiVersion}`;
  const collection = twinOf(`${root}${namespace ? `/namespaces/${namespace}` : ''}/${kind.plural}`);
  return { collection, object: `${collection}/${twinOf(name)}` };
}

/** A bare keep-alive client. It remembers each object's version, and parses nothing. */
function bareClient(lab: Lab, token: string, versions: Map<string, string>) {
  const agent = new Agent({ keepAlive: true, ca: readFileSync(join(lab.folder, 'apiserver.crt')) });
  lab.onStop(() => agent.destroy());
  return ({ method, path, object, body }: Write) =>
    new Promise<void>((resolve, reject) => {
      const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
      const headers = { authorization: `Bearer ${token}`, 'content-type': type };
      request(lab.controlPlane.url + path, { method, headers, agent }, (response) => {
        text(response)
          .then((reply) => {
            if ((response.statusCode ?? 500) >= 300)
              throw new Error(`${method} ${path}: ${reply.slice(0, 500)}`);
            versions.set(object, /"resourceVersion":"(\d+)"/.exec(reply)?.[1] ?? '');
          })
          .then(resolve, reject);
      })
        .on('error', reject)
        .end(body.replace('<version>', versions.get(object) ?? ''));
    });
}

interface Write {
  readonly method: string;
  readonly path: string;
  /** The path of the object. */
  readonly object: string;
  readonly body: string;
}

function writeOf(kind: Kind, object: KubeObject, how: 'create' | 'update' | 'finalizers' | 'status'): Write {
  const paths = pathsOf(kind, object);
  const [method, path, part] = (
    {
      create: ['POST', paths.collection, 'content'],
      update: ['PUT', paths.object, 'content'],
      finalizers: ['PATCH', paths.object, 'finalizers'],
      status: ['PUT', `${paths.object}/status`, 'status'],
    } as const
  )[how];
  return { method, path, object: paths.object, body: sendable(object, part) };
}

export interface Outcome {
  readonly before: Holdings;
  readonly after: Holdings;
  readonly writes: readonly AuditedRequest[];
}

/**
 * Writes the app's result again in twin namespaces, under its own account: each object and each status once, in its
 * final form. Events, and every state on the way, are left out.
 */
export async function measureFloor(lab: Lab, scenario: Scenario, { before, after, writes }: Outcome) {
  const made = writes.filter(({ code, resource }) => code < 300 && resource !== 'events');
  const stray = made.find(({ resource }) => !scenario.order.flat().includes(resource));
  if (stray) throw new Error(`the floor of ${scenario.app} has no place for ${stray.resource}`);
  const lastOfEach = [
    ...new Map(made.map((write) => [`${write.resource} ${keyOf('', write)}`, write])).values(),
  ];
  const needed = (resource: string) =>
    lastOfEach.flatMap((write) => {
      const key = keyOf(resource, write);
      const { kind, object } = (write.resource === resource && after.get(key)) || {};
      const change = write.verb === 'update' ? 'update' : 'finalizers';
      const how = resource.endsWith('/status') ? 'status' : before.has(key) ? change : 'create';
      return kind && object ? [writeOf(kind, object, how)] : [];
    });
  const stages = scenario.order.map((resources) => resources.flatMap(needed));

  const versions = new Map<string, string>();
  const admin = bareClient(lab, lab.controlPlane.adminToken, versions);
  for (const name of new Set(made.map(({ namespace }) => twinOf(namespace)).filter(Boolean)))
    await lab.client.create(Namespace, complete(Namespace, { metadata: { name } }));
  const touched = new Set(made.map((write) => keyOf(write.resource, write)));
  await inParallel(
    [...touched].flatMap((key) => before.get(key) ?? []),
    async ({ kind, object }) => {
      await admin(writeOf(kind, object, 'create'));
      if (isRecord(object.status)) await admin(writeOf(kind, object, 'status'));
    },
  );

  const send = bareClient(lab, await lab.tokenFor(scenario.app), versions);
  const start = performance.now();
  for (const stage of stages) await inParallel(stage, send);
  return { ms: performance.now() - start, writes: stages.flat().length };
}
