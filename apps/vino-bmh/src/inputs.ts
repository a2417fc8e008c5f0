import type { ConfigMap, DaemonSet, Node, Pod, Secret } from '@plinth/api-kubernetes';
import type { BareMetalHost } from '@plinth/api-machines';
import type { Hypervisor, IpPool, Vino } from '@plinth/api-vino';
import type { Settings } from './settings';

export type ByName<T> = ReadonlyMap<string, T>;

export interface Inputs {
  readonly vino: Vino;
  readonly settings: Settings;
  /** Those that may want its name or one of its nodes. */
  readonly otherVinos: readonly Vino[];
  /** The others that have been restored, and still wait. */
  readonly restoredVinos: readonly Vino[];
  /** Other Vinos' hosts on the nodes that it may select. */
  readonly othersHosts: readonly BareMetalHost[];
  readonly daemonSetTemplate: ConfigMap | undefined;
  /** Those that exist. */
  readonly networkTemplates: readonly Secret[];
  /** Those that it may select, and those that any Vino has written to. */
  readonly nodes: readonly Node[];
  readonly pods: readonly Pod[];
  readonly pools: readonly IpPool[];
  /** Its own, and those of the other Vinos. */
  readonly daemonSets: ByName<DaemonSet>;
  readonly configMap: ConfigMap | undefined;
  /** These two go by name, so they include what the original left, and may include another Vino's. */
  readonly hosts: ByName<BareMetalHost>;
  readonly secrets: ByName<Secret>;
  readonly hasMetal3: boolean;
  /** The ConfigMap that comes with the agent. */
  readonly agentImages: ConfigMap | undefined;
  readonly flavors: ConfigMap | undefined;
  readonly agentPods: readonly Pod[];
  /** Its Hypervisors, and those of other Vinos on the nodes that it may select. */
  readonly records: ByName<Hypervisor>;
  readonly othersRecords: ByName<Hypervisor>;
  readonly hasHypervisorCrd: boolean;
  /** In PEM, if it needs a CA. */
  readonly newKey: string | undefined;
  readonly now: Date;
}
