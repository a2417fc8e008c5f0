import { randomUUID } from 'node:crypto';
import { finalizersOf, isTerminating, jsonEqual, type KubeObject, nameOf } from '@plinth/api-kubernetes';
import { timestamp } from '@plinth/conditions';
import { ApiError, type Io, isRedundant, type Write, type Written } from '@plinth/runtime';
import { keyOf, resourceOf } from '../kinds';
import { recordAt, showPath, valueAt } from '../paths';
import { admit } from '../schema/admit';
import { applied, lastApplied } from './merge';
import type { World } from './world';

const UNCHANGED: Written = { changed: false };

/** Does in memory what the API server would do with each write: defaults, validation, generations and garbage collection. */
export class SimulatedServer {
  /** For each object that an app has applied, its manifest before the dry run and its latest. */
  readonly manifests = new Map<string, { before: unknown; after: unknown }>();

  constructor(private readonly world: World) {}

  writerFor(manager: string): Io['writer'] {
    const write = (next: Write) => Promise.resolve().then(() => this.write(next, manager));
    return {
      write,
      writeDeclared: write,
      writeStatus: (_kind, live, status) => Promise.resolve(this.report(live, status)),
      call: () => Promise.reject(new Error('a dry run makes no call')),
    };
  }

  report(object: KubeObject, status: unknown): Written {
    const live = this.world.at(keyOf(object));
    if (!live || status === undefined || jsonEqual(status, live.status)) return UNCHANGED;
    return { changed: true, stored: this.world.put({ ...live, status: plain(status) }) };
  }

  /** Creates or replaces an object. Its status, and what the server sets in its metadata, stay. */
  store(next: KubeObject): Written {
    const live = this.world.at(keyOf(next));
    const resource = resourceOf(next);
    const { object, faults } = resource
      ? admit(resource, recordAt(plain(next)), live)
      : { object: plain(next), faults: [] };
    const [fault] = faults;
    if (fault)
      throw new ApiError(422, `${nameOf(next)} is invalid: ${showPath(fault.path)}: ${fault.message}`);

    const {
      uid = randomUUID(),
      creationTimestamp = timestamp(new Date()),
      generation = 0,
      ...rest
    } = live?.metadata ?? {};
    const isEdited = !live || !jsonEqual(valueAt(object, 'spec'), valueAt(live, 'spec'));
    const metadata = {
      ...rest,
      ...next.metadata,
      uid,
      creationTimestamp,
      generation: isEdited ? generation + 1 : live.metadata.generation,
    };
    const stored = {
      ...next,
      ...recordAt(object),
      metadata: { ...metadata, resourceVersion: live?.metadata.resourceVersion },
      status: live?.status,
    };
    if (jsonEqual(stored, live)) return UNCHANGED;
    if (isTerminating(stored) && finalizersOf(stored).length === 0) return this.remove(stored);
    return { changed: true, stored: this.world.put(stored) };
  }

  private write(write: Write, manager: string): Written {
    if (isRedundant(write)) return UNCHANGED;
    // A step may follow one that wrote the same object.
    const current = (live: KubeObject) => this.world.at(keyOf(live)) ?? live;
    switch (write.type) {
      case 'apply':
        return this.apply(write.object, write.live && current(write.live), manager);
      case 'create':
      case 'update':
        return this.store(write.object);
      case 'finalizers':
        return this.store({
          ...current(write.live),
          metadata: { ...current(write.live).metadata, finalizers: [...write.finalizers] },
        });
      case 'annotations': {
        const live = current(write.live);
        const kept = Object.entries({ ...live.metadata.annotations, ...write.annotations }).flatMap(
          ([key, value]) => (value === null ? [] : [[key, value] as const]),
        );
        return this.store({ ...live, metadata: { ...live.metadata, annotations: Object.fromEntries(kept) } });
      }
      case 'delete':
        return this.remove(current(write.live));
      case 'invoke':
        return UNCHANGED;
    }
  }

  private apply(manifest: KubeObject, live: KubeObject | undefined, manager: string): Written {
    const earlier = live && this.manifests.get(keyOf(manifest));
    const last = earlier ? earlier.after : live && lastApplied(live, manager, manifest);
    if (jsonEqual(last, manifest)) return UNCHANGED;
    this.manifests.set(keyOf(manifest), { before: earlier ? earlier.before : last, after: manifest });
    const merged = applied(live, last, manifest);
    return this.store({
      ...recordAt(merged),
      apiVersion: manifest.apiVersion,
      kind: manifest.kind,
      metadata: { ...recordAt(merged, 'metadata'), name: manifest.metadata.name },
    });
  }

  /** Other controllers' finalizers are assumed to be removed at once. */
  private remove(object: KubeObject): Written {
    if (resourceOf(object) && finalizersOf(object).length > 0) {
      if (isTerminating(object)) return UNCHANGED;
      return {
        changed: true,
        stored: this.world.put({
          ...object,
          metadata: { ...object.metadata, deletionTimestamp: timestamp(new Date()) },
        }),
      };
    }
    this.world.drop(object);
    const exists = (uid: string) => this.world.all().some(({ metadata }) => metadata.uid === uid);
    for (const child of this.world.all()) {
      const owners = child.metadata.ownerReferences?.map(({ uid }) => uid) ?? [];
      if (owners.includes(object.metadata.uid ?? '') && !owners.some(exists)) this.remove(child);
    }
    return { changed: true };
  }
}

/** As it would come back from the wire. */
const plain = (value: unknown): unknown => JSON.parse(JSON.stringify(value));
