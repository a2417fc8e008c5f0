import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { complete, isRecord, type Kind, type KubeObject, Namespace } from '@plinth/api-kubernetes';
import type { AuditedRequest, Lab } from '@plinth/lab';
import { APPS } from '@plinth/cli/apps';
import { ownedPart } from '@plinth/runtime';
import { inParallel } from './process';
import type { Scenario } from './scenarios';
import { type How, type Request, Copy, VERSION } from './copy';

/** The objects of the kinds that a scenario writes, by resource, namespace and name. */
export type Holdings = ReadonlyMap<string, { kind: Kind; object: KubeObject }>;

/** Pods are Kubernetes' own, and an app only annotates them. */
const LEFT_OUT = ['events', 'pods'];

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

/** A bare keep-alive client. It remembers each object's version, and parses nothing. */
function bareClient(lab: Lab, token: string, versions: Map<string, string>) {
  const agent = new Agent({ keepAlive: true, ca: readFileSync(join(lab.folder, 'apiserver.crt')) });
  lab.onStop(() => agent.destroy());
  return ({ method, path, contentType, object, body }: Request) =>
    new Promise<void>((resolve, reject) => {
      const headers = { authorization: `Bearer ${token}`, 'content-type': contentType };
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
        .end(body.replace(VERSION, versions.get(object) ?? ''));
    });
}

export interface Outcome {
  readonly before: Holdings;
  readonly after: Holdings;
  readonly writes: readonly AuditedRequest[];
}

/**
 * Writes the app's result again in other namespaces, under its own account: each object and each status once, in its
 * final form. Events, and every state on the way, are left out. What the app applied is applied, since who owns which
 * field is part of the result.
 */
export async function measureFloor(lab: Lab, scenario: Scenario, { before, after, writes }: Outcome) {
  const manager = `plinth-${scenario.app}`;
  const copy = new Copy('floor-', manager);
  const made = writes.filter(({ code, resource }) => code < 300 && !LEFT_OUT.includes(resource));
  const stray = made.find(({ resource }) => !scenario.order.flat().includes(resource));
  if (stray) throw new Error(`the floor of ${scenario.app} has no place for ${stray.resource}`);
  const lastOfEach = [
    ...new Map(made.map((write) => [`${write.resource} ${keyOf('', write)}`, write])).values(),
  ];
  const needed = (resource: string) =>
    lastOfEach.flatMap((write) => {
      const key = keyOf(resource, write);
      const { kind, object } = (write.resource === resource && after.get(key)) || {};
      if (!kind || !object) return [];
      const change: How = write.verb === 'update' ? 'update' : 'finalizers';
      const creation = ownedPart(object, manager) ? 'apply' : 'create';
      return copy.request(
        kind,
        object,
        resource.endsWith('/status') ? 'status' : before.has(key) ? change : creation,
      );
    });
  const stages = scenario.order.map((resources) => resources.flatMap(needed));

  const versions = new Map<string, string>();
  const admin = bareClient(lab, lab.controlPlane.adminToken, versions);
  for (const name of new Set(made.map(({ namespace }) => copy.rename(namespace)).filter(Boolean)))
    await lab.client.create(Namespace, complete(Namespace, { metadata: { name } }));
  const touched = new Set(made.map((write) => keyOf(write.resource, write)));
  await inParallel(
    [...touched].flatMap((key) => before.get(key) ?? []),
    async ({ kind, object }) => {
      await admin(copy.request(kind, object, 'create'));
      if (isRecord(object.status)) await admin(copy.request(kind, object, 'status'));
    },
  );

  const send = bareClient(lab, await lab.tokenFor(scenario.app), versions);
  const start = performance.now();
  for (const stage of stages) await inParallel(stage, send);
  return { ms: performance.now() - start, writes: stages.flat().length };
}
