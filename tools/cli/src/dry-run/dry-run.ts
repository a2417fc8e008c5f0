import { generateKeyPairSync } from 'node:crypto';
import type { KubeObject } from '@plinth/api-kubernetes';
import { createLogger, identityOf, Reconciler, type RsaKey, UsageError } from '@plinth/runtime';
import { APPS } from '../apps';
import type { AppFlags } from '../cluster/app-flags';
import { CommandError } from '../errors';
import { keyOf, kindOf, resourceOf } from '../kinds';
import { type Manifest, problemIn } from '../manifests/load';
import type { Problem } from '../manifests/parse';
import { admit } from '../schema/admit';
import { ASSUMPTIONS, NOT_REHEARSED } from './assumptions';
import { SimulatedServer } from './server';
import type { World } from './world';

/** A whole cloud settles in about thirty rounds. */
const MAX_ROUNDS = 200;

let assumedKey: RsaKey | undefined;

/** Small, so that it is quick to make. It signs certificates that are thrown away. */
function anyKey(): Promise<RsaKey> {
  assumedKey ??= {
    privateKey: generateKeyPairSync('rsa', { modulusLength: 1024 })
      .privateKey.export({ type: 'pkcs1', format: 'pem' })
      .toString(),
    modulus: Uint8Array.of(1),
    exponent: Uint8Array.of(1),
  };
  return Promise.resolve(assumedKey);
}

export interface DryRun {
  readonly world: World;
  readonly server: SimulatedServer;
  readonly namespaces: readonly string[];
  /** Changes that the API server would refuse. If there are any, no controller was run. */
  readonly refusals: readonly Problem[];
  readonly assumed: ReadonlySet<string>;
  /** Objects that others would make or change, which are not the controllers' doing. */
  readonly imagined: ReadonlySet<string>;
  /** Why each paused object stands still, by its key. */
  readonly pauses: ReadonlyMap<string, string>;
}

/** As `kubectl apply` of a whole manifest: its content replaces the object's, and its labels and annotations are added. */
function over(live: KubeObject | undefined, { metadata, ...content }: KubeObject): KubeObject {
  const merged = (field: 'labels' | 'annotations') =>
    metadata[field] ? { ...live?.metadata[field], ...metadata[field] } : live?.metadata[field];
  const { name, namespace } = metadata;
  return {
    ...live,
    ...content,
    metadata: {
      ...live?.metadata,
      name,
      namespace,
      labels: merged('labels'),
      annotations: merged('annotations'),
    },
  };
}

async function applyAll(
  manifests: readonly Manifest[],
  world: World,
  server: SimulatedServer,
): Promise<Problem[]> {
  const refusals: Problem[] = [];
  for (const manifest of manifests) {
    const { object } = manifest;
    const kind = kindOf(object);
    const resource = resourceOf(object);
    const live = kind && (await world.get(kind, object.metadata));
    const faults = resource && live ? admit(resource, object, live).faults : [];
    refusals.push(...faults.map((fault) => problemIn(manifest, fault)));
    if (faults.length === 0) server.store(over(live, object));
  }
  return refusals;
}

function assemble(flags: AppFlags) {
  try {
    return APPS.map((app) => ({ app, ...app.assemble(flags.get(app.name) ?? new Map()) }));
  } catch (error) {
    throw error instanceof UsageError ? new CommandError(error.message) : error;
  }
}

/** Applies the manifests to `world`, and runs the controllers' own loop on their namespaces until nothing changes. */
export async function dryRun(
  manifests: readonly Manifest[],
  world: World,
  flags: AppFlags,
  apiServer = '',
  namespaces = [...new Set(manifests.flatMap(({ object }) => object.metadata.namespace ?? []))],
): Promise<DryRun> {
  const server = new SimulatedServer(world);
  const assumed = new Set<string>();
  const imagined = new Set<string>();
  const pauses = new Map<string, string>();
  const run = {
    world,
    server,
    namespaces,
    assumed,
    imagined,
    pauses,
    refusals: await applyAll(manifests, world, server),
  };
  if (run.refusals.length > 0) return run;

  const apps = assemble(flags);
  // Whether a kind is installed is asked without waiting, so it has to be known beforehand.
  await Promise.all(
    apps
      .flatMap(({ uses }) => uses)
      .filter(({ kind }) => kind.group.includes('.'))
      .map(({ kind, namespaces: own }) =>
        world.list(kind, { namespace: (own?.[0] ?? namespaces[0]) || undefined }),
      ),
  );
  const read = {
    get: world.get.bind(world),
    list: world.list.bind(world),
    isInstalled: world.isInstalled.bind(world),
    catchUp: () => Promise.resolve(true),
    isOutdated: false,
  };
  const events = {
    record(object: KubeObject, { reason, message }: { reason: string; message: string }) {
      if (reason === 'Paused') pauses.set(keyOf(object), message);
      return Promise.resolve();
    },
  };
  const loops = apps.flatMap(({ app, controllers }) => {
    const io = {
      writer: server.writerFor(identityOf(app)),
      events,
      log: createLogger(app.name, 'silent'),
      apiServer,
      generateRsaKey: anyKey,
    };
    return controllers
      .filter(({ kind }) => !NOT_REHEARSED.includes(kind))
      .map((controller) => ({ kind: controller.kind, reconciler: new Reconciler(controller, io) }));
  });

  /** The generation of each object that others last reacted to. */
  const reacted = new Map<string, number | undefined>();
  async function react(): Promise<void> {
    for (const [key, original] of [...world.originals]) {
      const object = world.at(key);
      const settled = reacted.get(key) ?? original?.metadata.generation;
      if (!object || imagined.has(key) || object.metadata.generation === settled) continue;
      const known = new Set(world.originals.keys());
      for (const { text, act } of ASSUMPTIONS) if (await act(object, { world, server })) assumed.add(text);
      for (const each of world.originals.keys()) if (!known.has(each)) imagined.add(each);
      reacted.set(key, world.at(key)?.metadata.generation);
    }
  }

  for (let round = 0, revision = -1; revision !== world.revision; round++) {
    if (round === MAX_ROUNDS)
      throw new CommandError(`the controllers had not settled after ${MAX_ROUNDS} rounds`);
    revision = world.revision;
    for (const namespace of namespaces)
      for (const { kind, reconciler } of loops)
        for (const { metadata } of await world.list(kind, { namespace }))
          await reconciler.reconcile(metadata, read);
    await react();
  }
  await world.checkReads();
  return run;
}
