import {
  defineKind,
  finalizersOf,
  hasLabels,
  isTerminating,
  jsonEqual,
  type Kind,
  type KubeObject,
  nameOf,
  resourceName,
} from '@plinth/api-kubernetes';
import type { Logger } from 'pino';
import type { Cache } from '../cache/cache';
import { type ApiClient, PRUNE } from '../client/api-client';
import { ApiError, hasCode, messageOf } from '../client/errors';
import type { RequestGuard } from '../client/transport';
import type { Call } from '../plan/step';
import { isRedundant, rebased, targetOf, type Write } from '../plan/write';
import { withoutSecretsOf } from '../redact';
import { Applier } from './applier';

/** The plan rests on something that is no longer so. It is nobody's fault, and the answer is to plan again. */
export class OutdatedError extends Error {
  override readonly name = 'OutdatedError';
}

export interface Written {
  readonly changed: boolean;
  /** The object as the server stored it, if it changed and still exists. */
  readonly stored?: KubeObject;
  /** The status fields that the kind's CRD has just been found to lack. */
  readonly lost?: readonly string[];
}

interface Attempt {
  readonly action: Write['type'] | 'report on';
  readonly kind: Kind;
  readonly target: KubeObject;
  readonly live: KubeObject | undefined;
}

const UNCHANGED: Written = { changed: false };

/** Makes writes, skips those that would change nothing, and shows the cache each result at once. */
export class Writer {
  private readonly applier: Applier;
  /** By the UID of an object whose finalizers are being changed. */
  private readonly turns = new Map<string | undefined, Promise<unknown>>();

  constructor(
    private readonly client: ApiClient,
    private readonly cache: Cache,
    private readonly log: Logger,
  ) {
    this.applier = new Applier(client);
  }

  /** A plan's write, which the app must have declared. */
  async writeDeclared(write: Write): Promise<Written> {
    const { writes = [], actions = [] } = this.cache.of(write.kind).use;
    if (!(write.type === 'invoke' ? actions.includes(write.action) : writes.includes(write.type))) {
      throw new Error(`this app does not declare "${write.type}" writes to ${resourceName(write.kind)}`);
    }
    return this.write(write);
  }

  async write(write: Write): Promise<Written> {
    if (write.type === 'invoke') return this.invoke(write);
    if (write.type === 'apply' ? this.applier.isApplied(write) : isRedundant(write)) return UNCHANGED;
    if (write.type === 'finalizers' && write.isIndependent) return this.writeInTurn(write);
    return this.attempt(
      { action: write.type, kind: write.kind, target: targetOf(write), live: write.live },
      () => this.send(write),
    );
  }

  async call(call: Call, send: (guard: RequestGuard | undefined) => Promise<unknown>): Promise<void> {
    this.client.checkGuard();
    await send(this.client.guard).catch((error: unknown) => {
      const message = `cannot ${call.description}: ${messageOf(error)}`;
      throw error instanceof ApiError ? new ApiError(error.code, message) : new Error(message);
    });
    this.log.debug({ call: call.description }, 'called');
  }

  async writeStatus(kind: Kind, live: KubeObject, status: unknown): Promise<Written> {
    const { olderCrd } = this.cache.of(kind);
    if (status === undefined || jsonEqual(olderCrd.pruned(status), live.status)) return UNCHANGED;
    let lost: string[] = [];
    const written = await this.attempt({ action: 'report on', kind, target: live, live }, async () => {
      const stored = await this.client.replaceStatus(kind, live, status, PRUNE);
      lost = await olderCrd.note(status, stored.status);
      return stored;
    });
    return { ...written, lost };
  }

  private writeInTurn(write: Extract<Write, { type: 'finalizers' }>): Promise<Written> {
    const { metadata } = write.live;
    const written = Promise.resolve(this.turns.get(metadata.uid)).then(async () =>
      this.write(rebased({ ...write, isIndependent: false }, await this.cache.of(write.kind).get(metadata))),
    );
    const turn: Promise<unknown> = written
      .catch(() => undefined)
      .then(() => this.turns.get(metadata.uid) === turn && this.turns.delete(metadata.uid));
    this.turns.set(metadata.uid, turn);
    return written;
  }

  private async invoke({ kind, action, live }: Extract<Write, { type: 'invoke' }>): Promise<Written> {
    const cache = this.cache.of(kind);
    const served = defineKind({ ...kind, group: action.group, version: action.version });
    await this.client.invoke(served, live.metadata, action.name).catch(async (error: unknown) => {
      const message = `cannot ${action.name} ${nameOf(live)}: ${messageOf(error)}`;
      if (!(error instanceof ApiError)) throw new Error(message);
      const current = await cache.refresh(live.metadata);
      throw current?.metadata.resourceVersion === live.metadata.resourceVersion
        ? new ApiError(error.code, message)
        : new OutdatedError(message);
    });
    // The reply does not show what the action did, and the next plan must not ask for it again.
    return { changed: true, stored: await cache.refresh(live.metadata) };
  }

  private send(write: Exclude<Write, { type: 'invoke' }>): Promise<KubeObject | undefined> {
    const { uid, resourceVersion } = write.live?.metadata ?? {};
    const validation = this.cache.of(write.kind).use.mayBePruned ? PRUNE : undefined;
    switch (write.type) {
      case 'apply':
        return this.applier.apply(write);
      case 'create':
        return this.client.create(write.kind, write.object, validation);
      case 'update':
        return this.client.replace(
          write.kind,
          { ...write.object, metadata: { ...write.object.metadata, uid, resourceVersion } },
          validation,
        );
      case 'finalizers':
        return this.client.mergePatch(write.kind, write.live.metadata, {
          metadata: { resourceVersion, finalizers: write.finalizers },
        });
      case 'annotations':
        return this.client.mergePatch(write.kind, write.live.metadata, {
          metadata: { resourceVersion, annotations: write.annotations },
        });
      case 'delete':
        return this.client.delete(write.kind, write.live.metadata, {
          uid,
          ...(write.exact && { resourceVersion }),
        });
    }
  }

  private async attempt(attempt: Attempt, send: () => Promise<KubeObject | undefined>): Promise<Written> {
    const { action, kind, target, live } = attempt;
    const cache = this.cache.of(kind);
    const stored = await send().catch(async (error: unknown) => {
      throw await this.explain(attempt, error);
    });
    const remains = stored && !isGone(stored) && (action !== 'delete' || isTerminating(stored));
    if (remains && stored.metadata.resourceVersion === live?.metadata.resourceVersion) return UNCHANGED;
    this.log.debug({ action, target: nameOf(target), namespace: target.metadata.namespace }, 'wrote');
    if (remains) cache.upsert(stored);
    else cache.markDeleted(live ?? target);
    return { changed: true, stored: remains ? stored : undefined };
  }

  /** Tells a plan that was out of date from a write that failed. */
  private async explain({ action, kind, target, live }: Attempt, error: unknown): Promise<Error> {
    const verb = action === 'finalizers' || action === 'annotations' ? `change the ${action} of` : action;
    const message = `cannot ${verb} ${nameOf(target)}: ${messageOf(error, (text) => withoutSecretsOf(target, text))}`;
    if (!(error instanceof ApiError)) return new Error(message);
    const refusal = new ApiError(error.code, message);
    if (!hasCode(error, 409) && !(live && hasCode(error, 404, 422))) return refusal;

    const cache = this.cache.of(kind);
    const current = await cache.refresh(target.metadata);
    // An apply with the wrong UID is refused as invalid, like any other bad field.
    if (error.code === 422 && current?.metadata.uid === live?.metadata.uid) return refusal;
    // An object that our watch leaves out will be in the way of every later plan too.
    if (current && !hasLabels(current, cache.use.labels)) return refusal;
    return new OutdatedError(message);
  }
}

/** The reply to removing the last finalizer still shows the object. */
const isGone = (object: KubeObject): boolean =>
  isTerminating(object) &&
  finalizersOf(object).length === 0 &&
  object.metadata.deletionGracePeriodSeconds === 0;
