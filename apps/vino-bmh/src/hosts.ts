// The steps for all that a Vino has per node and per host, and for the pools behind them.
import { type Outcome, type Result, stalled } from '@plinth/conditions';
import { isRedundant, mapSliced, type Plan, type Sliced } from '@plinth/runtime';
import { namesInRecords, recordDepartureSteps } from './agent/departure';
import type { Design } from './agent/design';
import { addressesProblem } from './hold-back';
import type { Inputs } from './inputs';
import { type Addressing, addressSite, reserveDefined } from './ledger/addressing';
import type { Allocator } from './ledger/allocator';
import { freeUnused } from './ledger/free';
import { poolSteps } from './ledger/steps';
import { departureSteps, surplusSteps } from './removal';
import { nodeAddressOf } from './render/bmc-address';
import { renderNetworkData } from './render/network-data';
import { awaitedPoolProblem } from './restore';
import { keptNodes } from './sites/kept';
import { siteConflict, siteSteps } from './sites/steps';
import { namesIn, type Site, type Survey } from './sites/survey';
import type { Credentials } from './spec/credentials';
import type { Layout } from './spec/layout';

export interface HostContext extends Survey {
  readonly layout: Layout;
  readonly credentials: Credentials;
  readonly allocator: Allocator;
  readonly design: Design | undefined;
  readonly mayRemove: boolean;
}

/** A problem here refuses the whole Vino. One that concerns only some hosts is the outcome of their steps. */
export function* planHosts(context: HostContext, inputs: Inputs): Sliced<Result<Plan>> {
  const { sites, contested, allocator, credentials, design, hostsByNode, mayRemove } = context;
  const { addressings, refused } = yield* addressSites(context, inputs);
  const heldBack = addressesProblem(addressings, inputs);
  if (heldBack) return { problem: heldBack };
  const { value: networkData, problem } = yield* renderNetworkData(addressings, inputs);
  if (problem) return { value: { steps: [{ id: 'templates', outcome: problem }] } };

  const blocked = new Map([...contested, ...refused]);
  const kept = mayRemove ? keptNodes(context, inputs) : [];
  const scope = { wanted: namesIn([...sites, ...contested.keys(), ...kept]) };
  // A VM or a bridge that the agent has yet to remove still has its addresses.
  const leaving = [...namesInRecords(inputs), ...inputs.records.keys()].filter(
    (name) => !scope.wanted.has(name),
  );
  const untouched = new Set([...namesIn([...blocked.keys(), ...kept]), ...leaving]);
  const frees = mayRemove && freeUnused(allocator.ledger, { addressings, untouched }, inputs);
  const awaitedPool = awaitedPoolProblem(allocator.ledger, inputs);
  if (awaitedPool) return { problem: awaitedPool };
  const pools = poolSteps(allocator.ledger, inputs.settings.namespace);
  const removals = mayRemove
    ? [
        ...surplusSteps(scope, inputs),
        ...recordDepartureSteps(scope.wanted, inputs),
        ...departureSteps(scope, pools, inputs),
      ]
    : [];
  const shared = { networkData, credentials, design, hostsByNode, nodeCount: sites.length };
  const ofSites = yield* mapSliced(addressings, (addressing) => siteSteps(addressing, shared, inputs));
  const value = {
    steps: [
      ...pools,
      ...[...blocked].map(([site, outcome]) => ({ id: `node/${site.name}`, outcome })),
      ...kept.map(({ name, outcome }) => ({ id: `node/${name}`, outcome })),
      ...ofSites.flat(),
      ...removals,
    ],
    irreversible:
      frees ||
      leaving.length > 0 ||
      removals.some(({ writes = [] }) => !writes.every(isRedundant)) ||
      // Publishing an address requires that no other pool has it. Replacing one requires that no node shows it.
      addressings.some(({ isStored, isShown, hasRedrawn }) => hasRedrawn || (isStored && !isShown)),
  };
  return { value };
}

/** A node gets all its addresses or none, and one that gets none holds up no other. */
function* addressSites({ sites, layout, allocator }: HostContext, inputs: Inputs) {
  const addressings: Addressing[] = [];
  const refused = new Map<Site, Outcome>();
  const namedBy = new Map<string, string>();

  function address(site: Site): Result<Addressing> {
    // Node `a` with set `b-c`, and node `a-b` with set `c`, would give their hosts the same names.
    const shared = site.hostNames.find((host) => namedBy.has(host));
    if (shared) {
      const cause = `nodes ${namedBy.get(shared) ?? ''} and ${site.name} would both have a host ${shared}`;
      return { problem: stalled('NameConflict', cause, { remedy: 'rename a set', field: 'spec.nodes' }) };
    }
    const nodeAddress = nodeAddressOf(site.node);
    if (nodeAddress.problem) return nodeAddress;
    const conflict = siteConflict(site, inputs);
    if (conflict) return { problem: conflict };
    return allocator.atomically(() => addressSite(site, nodeAddress.value, layout, allocator, inputs));
  }

  for (const site of sites) {
    reserveDefined(site, layout, allocator);
    yield;
  }
  for (const site of sites) {
    const { value, problem } = address(site);
    for (const host of site.hostNames) namedBy.set(host, site.name);
    if (problem) refused.set(site, problem);
    else addressings.push(value);
    yield;
  }
  return { addressings, refused };
}
