import type { Kind } from '@plinth/api-kubernetes';
import { until } from '@plinth/lab';
import { type Item, send } from '@plinth/lab-workloads';
import type { ApiClient } from '@plinth/runtime';
import type { StandIns } from '../stand-ins';

/** Something that a user does in a run's namespace. */
export type Action = (client: ApiClient, namespace: string) => Promise<unknown>;

export const PHASES = ['create', 'change', 'scale-down', 'delete'] as const;

/** One app's objects, from their creation to their deletion. */
export interface Lifecycle {
  readonly app: string;
  /** An app that it needs, which runs undisturbed. */
  readonly helper?: string;
  /** `keystone` is where the simulated one is reached. */
  readonly flags?: (app: string, where: { namespace: string; keystone: string }) => string[];
  /** Supplies what a cluster would have. */
  readonly prepare?: (standIns: StandIns, namespace: string) => Promise<unknown>;
  /** Takes away what is cluster-wide, where a failed run's leftovers would fail the next. */
  readonly clearAway?: (standIns: StandIns, namespace: string) => Promise<unknown>;
  readonly phases: Readonly<Record<(typeof PHASES)[number], readonly Action[]>>;
  /** All of these are ready at the end of a phase, and gone at the end of the last. */
  readonly awaited: readonly Kind[];
  /** For after `create`: each edit, and the one that takes it back. */
  readonly edits: readonly (readonly [Action, Action])[];
  /** Children that may be deleted, or given `patch`, and that must then come back as they were. */
  readonly children: readonly { kind: Kind; name: RegExp; patch?: object; isKept?: boolean }[];
}

export const put =
  (make: (namespace: string) => Item | Item[]): Action =>
  async (client, namespace) => {
    for (const item of [make(namespace)].flat()) await send(client, item);
  };

export const patch =
  (kind: Kind, name: string, change: object): Action =>
  (client, namespace) =>
    client.mergePatch(kind, { namespace, name }, change);

export const setSpec = (kind: Kind, name: string, spec: object): Action => patch(kind, name, { spec });

export const toggle = (kind: Kind, name: string, there: object, back: object): [Action, Action] => [
  setSpec(kind, name, there),
  setSpec(kind, name, back),
];

export const remove =
  (kind: Kind, name: string): Action =>
  (client, namespace) =>
    client.delete(kind, { namespace, name });

export const TIMEOUT_MS = 300_000;

export const awaitRemoval =
  (kind: Kind, name: string): Action =>
  (client, namespace) =>
    until(
      async () => {
        if (await client.get(kind, { namespace, name })) throw new Error(`${kind.kind} ${name} does not go`);
      },
      { timeoutMs: TIMEOUT_MS },
    );
