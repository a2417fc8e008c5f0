import type { Kind, KindNames, KubeObject } from '@plinth/api-kubernetes';
import type { Reported } from '@plinth/conditions';
import type { Lab } from '@plinth/lab';
import type { SimulatedAgents, SimulatedKubelet } from '@plinth/lab-stand-ins';

/** Where the examples are. */
export const NAMESPACE = 'openstack';

export type Example = KubeObject & Reported;

export interface Target {
  readonly lab: Lab;
  /** The image of MariaDB, memcached and the client. Only the full lab has one, and a node to run it on. */
  readonly image: string | undefined;
}

/** A setup whose stand-ins are running. */
export interface StartedSetup {
  /** The flags that its app needs here. */
  readonly flags?: Readonly<Record<string, string>>;
  /** The simulated one, if it has started that. */
  readonly kubelet?: SimulatedKubelet;
  /** The hypervisors' simulated agents, if it has started those. */
  readonly agents?: SimulatedAgents;
  /** The names of what it simulates. */
  readonly simulated: readonly string[];
  /** Supplies what a cluster would have. The examples' namespaces exist by then. */
  readonly provide?: () => Promise<unknown>;
  /** What to print once every example is ready. */
  readonly show?: () => Promise<string>;
}

/** One app's part in `npm start`. */
export interface Setup {
  readonly app: string;
  /** Other people's kinds to install. */
  readonly foreignKinds: readonly KindNames[];
  /** The kinds whose objects must all become ready. */
  readonly awaited: readonly Kind<Example>[];
  /** Starts its stand-ins. */
  begin(target: Target): Promise<StartedSetup>;
}
