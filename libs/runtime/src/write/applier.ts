import { digest, isRecord, jsonEqual, type KubeObject, own, withOwners } from '@plinth/api-kubernetes';
import { LRUCache } from 'lru-cache';
import type { ApiClient } from '../client/api-client';
import type { Write } from '../plan/write';
import { inheritFields } from './inheritance';
import { ownedPart } from './managed-fields';

type Apply = Extract<Write, { type: 'apply' }>;

/** No object has this version, and the API server ignores the version of one that an apply creates. */
const MUST_NOT_EXIST = '1';

/** An entry that is evicted costs one needless apply. */
const MAX_REMEMBERED = 10_000;

/** Server-side apply that is skipped when nothing differs, and never lands on an object that the plan did not see. */
export class Applier {
  /** Pairs of manifest and result, for manifests that the server rewrites (`1024Mi` to `1Gi`) or adds defaults inside. */
  private readonly rewritten = new LRUCache<string, true>({ max: MAX_REMEMBERED });
  /** A plan may give the very same write again, which names the same version of its object. */
  private readonly applied = new WeakSet<Apply>();

  constructor(private readonly client: ApiClient) {}

  isApplied(write: Apply): boolean {
    if (!this.applied.has(write) && this.matches(write)) this.applied.add(write);
    return this.applied.has(write);
  }

  private matches({ object, live }: Apply): boolean {
    const owned = live && ownedPart(live, this.client.fieldManager);
    return (
      owned !== undefined &&
      (jsonEqual(owned, object) || this.rewritten.has(digest([object, owned]), { updateAgeOnHas: true }))
    );
  }

  async apply(write: Apply): Promise<KubeObject> {
    const { kind, object, exact } = write;
    const live = write.live && (await this.clearEmptiedMaps(write, await this.adopt(write, write.live)));
    const preconditions = live
      ? { uid: live.metadata.uid, resourceVersion: exact ? live.metadata.resourceVersion : undefined }
      : { resourceVersion: MUST_NOT_EXIST };
    const stored = await this.client.apply(kind, {
      ...object,
      metadata: { ...object.metadata, ...preconditions },
    });
    const owned = ownedPart(stored, this.client.fieldManager);
    if (!jsonEqual(owned, object)) this.rewritten.set(digest([object, owned]), true);
    return stored;
  }

  /** Prepares an object that a predecessor or a restore left: an apply can remove neither their fields nor a stale owner. */
  private async adopt({ kind, object }: Apply, live: KubeObject): Promise<KubeObject> {
    const { ownerReferences = [], resourceVersion } = live.metadata;
    const owners = withOwners(ownerReferences, object.metadata.ownerReferences ?? []);
    const hasStaleOwner = ownerReferences.some(({ uid }) => !owners.some((owner) => owner.uid === uid));
    const managedFields = inheritFields(live, object, this.client.fieldManager);
    if (!managedFields && !hasStaleOwner) return live;
    const metadata = { resourceVersion, managedFields, ownerReferences: hasStaleOwner ? owners : undefined };
    return this.client.mergePatch(kind, live.metadata, { metadata });
  }

  /** An apply that empties a map of a custom resource turns it into null, which the schema then refuses. */
  private async clearEmptiedMaps({ kind, object }: Apply, live: KubeObject): Promise<KubeObject> {
    const patch = emptying({ ...ownedPart(live, this.client.fieldManager), metadata: undefined }, object);
    const { resourceVersion } = live.metadata;
    return patch
      ? this.client.mergePatch(kind, live.metadata, { ...patch, metadata: { resourceVersion } })
      : live;
  }
}

/** The merge patch that takes our keys out of each map that `wanted` leaves empty, if there is one. */
function emptying(owned: unknown, wanted: unknown): object | undefined {
  if (!isRecord(owned) || !isRecord(wanted)) return undefined;
  const entries = Object.keys(owned)
    .map((key) => [key, jsonEqual(wanted, {}) ? null : emptying(owned[key], own(wanted, key))] as const)
    .filter(([, patch]) => patch !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
