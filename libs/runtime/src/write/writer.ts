import {
  finalizersOf,
  isTerminating,
  jsonEqual,
  type Kind,
  type KubeObject,
  nameOf,
  resourceName,
} from '@plinth/api-kubernetes';
import type { Logger } from 'pino';
import type { Cache } from '../cache/cache';
import type { ApiClient } from '../client/api-client';
import { ApiError, hasCode, messageOf } from '../client/errors';
import { isRedundant, targetOf, type Write } from '../plan/write';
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
}

const UNCHANGED: Written = { changed: false };

/** Makes writes, skips those that would change nothing, and shows the cache each result at once. */
export class Writer {
  private readonly applier: Applier;

  constructor(
    private readonly client: ApiClient,
    private readonly cache: Cache,
    private readonly log: Logger,
    predecessors: readonly string[] = [],
  ) {
    this.applier = new Applier(client, predecessors);
  }

  /** A plan's write, which the app must have declared. */
  async writeDeclared(write: Write): Promise<Written> {
    if (!this.cache.of(write.kind).use.writes?.includes(write.type)) {
      throw new Error(`this app does not declare "${write.type}" writes to ${resourceName(write.kind)}`);
    }
    return this.write(write);
  }

  async write(write: Write): Promise<Written> {
    if (write.type === 'apply' ? this.applier.isApplied(write) : isRedundant(write)) return UNCHANGED;
    return this.attempt(write.type, write.kind, targetOf(write), write.live, () => this.send(write));
  }

  async writeStatus(kind: Kind, live: KubeObject, status: unknown): Promise<Written> {
    if (status === undefined || jsonEqual(status, live.status)) return UNCHANGED;
    return this.attempt('report on', kind, live, live, () => this.client.replaceStatus(kind, live, status));
  }

  private send(write: Write): Promise<KubeObject | undefined> {
    const { uid, resourceVersion } = write.live?.metadata ?? {};
    switch (write.type) {
      case 'apply':
        return this.applier.apply(write);
      case 'create':
        return this.client.create(write.kind, write.object);
      case 'update':
        return this.client.replace(write.kind, {
          ...write.object,
          metadata: { ...write.object.metadata, uid, resourceVersion },
        });
      case 'finalizers':
        return this.client.mergePatch(write.kind, write.live.metadata, {
          metadata: { resourceVersion, finalizers: write.finalizers },
        });
      case 'delete':
        return this.client.delete(write.kind, write.live.metadata, { uid });
    }
  }

  private async attempt(
    action: string,
    kind: Kind,
    target: KubeObject,
    live: KubeObject | undefined,
    send: () => Promise<KubeObject | undefined>,
  ): Promise<Written> {
    const cache = this.cache.of(kind);
    let stored: KubeObject | undefined;
    try {
      stored = await send();
    } catch (error) {
      const verb = action === 'finalizers' ? 'change the finalizers of' : action;
      const message = `cannot ${verb} ${nameOf(target)}: ${withoutSecretsOf(target, messageOf(error))}`;
      if (!hasCode(error, 409) && !(live && hasCode(error, 404))) {
        throw error instanceof ApiError ? new ApiError(error.code, message) : new Error(message);
      }
      const current = await cache.refresh(target.metadata);
      // An object that our watch leaves out will be in the way of every later plan too.
      if (
        current &&
        cache.entries({ ...target.metadata, labels: undefined }).length === 0 &&
        cache.use.labels
      )
        throw new ApiError(409, message);
      throw new OutdatedError(message);
    }
    const changed =
      action === 'delete' ||
      !stored ||
      isGone(stored) ||
      stored.metadata.resourceVersion !== live?.metadata.resourceVersion;
    if (changed)
      this.log.debug({ action, target: nameOf(target), namespace: target.metadata.namespace }, 'wrote');
    if (!stored || isGone(stored) || (action === 'delete' && !isTerminating(stored))) {
      cache.bury(live ?? target);
      return { changed };
    }
    cache.learn(stored);
    return changed ? { changed, stored } : UNCHANGED;
  }
}

/** The reply to removing the last finalizer still shows the object. */
const isGone = (object: KubeObject): boolean =>
  isTerminating(object) &&
  finalizersOf(object).length === 0 &&
  object.metadata.deletionGracePeriodSeconds === 0;
