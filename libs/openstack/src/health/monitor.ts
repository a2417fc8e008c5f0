import { jsonEqual, type KubeObject } from '@plinth/api-kubernetes';
import { createHttp, type Http, parseResolve } from '@plinth/keystone-client';
import { type Flag, UsageError } from '@plinth/runtime';
import { LRUCache } from 'lru-cache';
import type { Check, Result } from './check';
import { isAnswered, runProbe } from './probe';

const DEFAULT_SECONDS = '60';

export const MONITOR_FLAGS: Readonly<Record<string, Flag>> = {
  resolve: {
    value: 'name:port=host:port',
    description: 'Where to dial a Service or a pod from outside the cluster; commas separate several',
  },
  'serving-check-seconds': {
    value: 'n',
    description: 'How often a real request checks that the service serves',
    default: DEFAULT_SECONDS,
  },
};

interface Entry {
  readonly last: Result | undefined;
  readonly isRunning: boolean;
  readonly wasReached: boolean;
  /** A pass has wanted another check while this one ran. */
  readonly isAwaited?: boolean;
}

const MAX_OBJECTS = 10_000;

/** Makes checks in the background, so that a service that hangs holds up no pass, and remembers how they went. */
export class Monitor {
  readonly http: Http;
  readonly intervalMs: number;
  private readonly resolve: ReadonlyMap<string, string>;
  /** By UID and condition. What another replica has checked since is newer, so entries expire. */
  private readonly entries: LRUCache<string, Map<string, Entry>>;

  constructor(flags: ReadonlyMap<string, string>) {
    const seconds = flags.get('serving-check-seconds') ?? DEFAULT_SECONDS;
    if (!/^[1-9]\d{0,5}$/.test(seconds))
      throw new UsageError(`--serving-check-seconds must be a whole number above 0, not "${seconds}"`);
    this.intervalMs = Number(seconds) * 1000;
    this.resolve = parseResolve(flags.get('resolve') ?? '');
    this.http = createHttp(this.resolve);
    this.entries = new LRUCache({ max: MAX_OBJECTS, ttl: 2 * this.intervalMs + 30_000 });
  }

  /** The hosts and ports that can be dialled from outside the cluster. */
  get resolved(): string[] {
    return [...this.resolve.keys()];
  }

  /** The last result of each of the object's checks, by condition. */
  resultsOf({ metadata: { uid = '' } }: KubeObject): ReadonlyMap<string, Result | undefined> {
    return new Map([...(this.entries.get(uid) ?? [])].map(([condition, { last }]) => [condition, last]));
  }

  start({ metadata: { uid = '' } }: KubeObject, check: Check, now: Date, wake: () => void): void {
    const entries = this.entries.get(uid) ?? new Map<string, Entry>();
    const { last, isRunning = false, wasReached = false } = entries.get(check.condition) ?? {};
    entries.set(check.condition, { last, isRunning: true, wasReached, isAwaited: isRunning });
    this.entries.set(uid, entries);
    if (isRunning) return;
    void runProbe(this.http, check.probe).then((findings) => {
      const outcome = check.judge(findings, wasReached);
      const at = now.getTime();
      const earlier = last?.failures ? last : { failures: 0, failingSince: at };
      const result = {
        outcome,
        at,
        revision: check.revision ?? last?.revision,
        loginVersion: check.login?.version,
        failures: outcome.kind === 'ready' ? 0 : earlier.failures + 1,
        failingSince: earlier.failingSince,
      };
      const { isAwaited = false } = entries.get(check.condition) ?? {};
      entries.set(check.condition, {
        last: result,
        isRunning: false,
        wasReached: wasReached || isAnswered(findings),
      });
      if (isAwaited || !jsonEqual({ ...result, at: 0, failingSince: 0 }, { ...last, at: 0, failingSince: 0 }))
        wake();
    });
  }
}
