import { ConfigMap, DaemonSet, Node, Pod, Secret } from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { ADDED_FIELDS, Hypervisor, IpPool, Vino, VINO_FINALIZER } from '@plinth/api-vino';
import { defineController, type App, type Plan, type Sliced } from '@plinth/runtime';
import { gather } from './gather';
import { poolGauges } from './metrics';
import { planInSlices } from './plan';
import { report, reportFailure } from './report';
import { stateOf } from './restore';
import { FLAGS, type Settings, settingsOf } from './settings';
import { planTeardown } from './teardown';

/** Other Vinos write to the pools and metal3 to the hosts all the time, and that must not hold a plan up. */
const REPLANNED = { confirmedByReplanning: true };

const vinoController = (settings: Settings) =>
  defineController({
    kind: Vino,
    gather: (vino, sources) => gather(vino, sources, settings),
    *plan(inputs): Sliced<Plan> {
      return { ...(yield* planInSlices(inputs)), ...REPLANNED };
    },
    state: stateOf,
    additions: { spec: ADDED_FIELDS },
    // All that a Vino yields is in another namespace, so no child would show an orphaning delete.
    marker: () => ({}),
    finalizer: { name: VINO_FINALIZER, plan: (inputs) => ({ ...planTeardown(inputs), ...REPLANNED }) },
    report,
    reportFailure,
  });

export const vinoBmh: App = {
  name: 'vino-bmh',
  summary: 'turns each Vino into VMs on its nodes, and a BareMetalHost for each of them',
  // Every Vino draws on the same pools.
  isUnsharded: true,
  flags: FLAGS,
  assemble(flags) {
    const settings = settingsOf(flags);
    const namespaces = [settings.namespace];
    const alsoIn = [settings.namespace, ...settings.templateNamespaces];
    return {
      controllers: [vinoController(settings)],
      gauges: poolGauges,
      uses: [
        { kind: Vino },
        { kind: IpPool, writes: ['create', 'update'], mayBePruned: true, namespaces },
        { kind: Hypervisor, writes: ['create', 'update', 'delete'], namespaces },
        { kind: DaemonSet, writes: ['apply', 'delete'], namespaces },
        // Updated, not applied. A first apply takes over the fields of whoever made or restored the
        // object, and on these two kinds those include a consumer's claim and a node's taints.
        { kind: BareMetalHost, writes: ['create', 'update', 'delete'], namespaces },
        { kind: Node, writes: ['update'] },
        { kind: Pod, writes: ['annotations'], onDemand: true, mayLag: true, namespaces },
        {
          kind: Secret,
          writes: ['apply', 'create', 'delete'],
          onDemand: true,
          alsoIn,
          writesOnlyIn: settings.namespace,
        },
        {
          kind: ConfigMap,
          writes: ['apply', 'create', 'update', 'delete'],
          writesInManaged: ['create', 'update', 'delete'],
          onDemand: true,
          alsoIn,
          writesOnlyIn: settings.namespace,
        },
      ],
    };
  },
};
