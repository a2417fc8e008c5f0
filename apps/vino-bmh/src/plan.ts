import { type Outcome, summarize } from '@plinth/conditions';
import { isRedundant, type Plan, type Step } from '@plinth/runtime';
import type { Inputs } from './gather';
import { type Addressing, addressSite } from './ledger/addressing';
import { Allocator } from './ledger/allocator';
import { Ledger } from './ledger/ledger';
import { release } from './ledger/release';
import { poolSteps } from './ledger/steps';
import { credentialsNameOf, keyOf, stemOf } from './names';
import { attempt, Refusal, refuse } from './refusal';
import { departureSteps, surplusSteps } from './removal';
import { renderNetworkData } from './render/network-data';
import { knownSelectorOf, nameConflict } from './sites/rivals';
import { checkNotAnothers, checkSite, siteSteps } from './sites/steps';
import { type Site, survey } from './sites/survey';
import { readDaemonSetTemplate } from './spec/daemon-set-template';
import { type Layout, layoutOf } from './spec/layout';
import { daemonSetStep, sharedSteps, STEP } from './workload';

const MAX_HOSTS = 2000;

export function plan(inputs: Inputs): Plan {
  const planned = attempt(() => planValid(inputs));
  // A Vino that is invalid writes nothing at all.
  return planned instanceof Refusal ? { steps: [{ id: 'spec', outcome: planned.outcome }] } : planned;
}

function planValid(inputs: Inputs): Plan {
  const { vino, pools, nodes, secrets } = inputs;
  const clash = nameConflict(inputs);
  if (clash) throw new Refusal(clash);
  checkNotAnothers(secrets.get(credentialsNameOf(stemOf(vino))), vino);
  const layout = layoutOf(vino);
  const allocator = new Allocator(new Ledger(pools), layout.networks, keyOf(vino), nodes);

  const template = attempt(() => readDaemonSetTemplate(inputs));
  const selector =
    template instanceof Refusal
      ? knownSelectorOf(vino, inputs)
      : (vino.spec.nodeSelector?.matchLabels ?? template.spec.template.spec.nodeSelector ?? {});
  const { sites, conflicts } = survey(inputs, selector);
  const count = sites.length * layout.vms.length;
  if (count > MAX_HOSTS)
    refuse(`there would be ${count} hosts, and the limit is ${MAX_HOSTS}. Split the Vino`);

  // While it is unclear where its pods belong, the DaemonSet stays as it is and nothing is removed.
  const held = (outcome: Outcome): Step => ({ id: STEP.daemonSet, outcome });
  const daemonSet =
    template instanceof Refusal
      ? held(template.outcome)
      : conflicts.length > 0
        ? held(summarize(conflicts))
        : daemonSetStep(template, inputs);
  const hosts = planHosts(sites, layout, allocator, { mayRemove: daemonSet.writes !== undefined }, inputs);
  return { ...hosts, steps: [...sharedSteps(inputs), daemonSet, ...hosts.steps] };
}

const namesIn = (sites: readonly Site[]): Set<string> =>
  new Set(sites.flatMap(({ name, hostNames }) => [name, ...hostNames]));

function planHosts(
  sites: readonly Site[],
  layout: Layout,
  allocator: Allocator,
  { mayRemove }: { mayRemove: boolean },
  inputs: Inputs,
): Plan {
  const { addressings, refused } = addressSites(sites, layout, allocator, inputs);
  const networkData = attempt(() => renderNetworkData(addressings, inputs));
  if (networkData instanceof Refusal) return { steps: [{ id: 'templates', outcome: networkData.outcome }] };

  const scope = { wanted: namesIn(sites) };
  const { ledger } = allocator;
  const frees =
    mayRemove && release(ledger, { addressings, untouched: namesIn([...refused.keys()]) }, inputs);
  const pools = poolSteps(ledger, inputs.settings.namespace);
  const removals = mayRemove
    ? [
        ...surplusSteps(scope, inputs),
        ...departureSteps(
          scope,
          pools.map(({ id }) => id),
          inputs,
        ),
      ]
    : [];
  return {
    steps: [
      ...pools,
      ...[...refused].map(([site, outcome]) => ({ id: `node/${site.name}`, outcome })),
      ...addressings.flatMap((addressing) => siteSteps(addressing, networkData, sites.length, inputs)),
      ...removals,
    ],
    irreversible:
      frees ||
      removals.some(({ writes = [] }) => !writes.every(isRedundant)) ||
      // To show an address is to vouch that no other pool has it.
      addressings.some(({ isStored, isShown }) => isStored && !isShown),
  };
}

/** A node gets all its addresses or none, and one that gets none holds up no other. */
function addressSites(sites: readonly Site[], layout: Layout, allocator: Allocator, inputs: Inputs) {
  const addressings: Addressing[] = [];
  const refused = new Map<Site, Outcome>();
  const namedBy = new Map<string, string>();
  for (const site of sites) {
    const addressing = attempt(() => {
      // Node `a` with set `b-c`, and node `a-b` with set `c`.
      const shared = site.hostNames.find((host) => namedBy.has(host));
      if (shared)
        refuse(
          `nodes ${namedBy.get(shared) ?? ''} and ${site.name} would both have a host ${shared}. Rename a set`,
        );
      checkSite(site, inputs);
      return allocator.atomically(() => addressSite(site, layout, allocator, inputs));
    });
    for (const host of site.hostNames) namedBy.set(host, site.name);
    if (addressing instanceof Refusal) refused.set(site, addressing.outcome);
    else addressings.push(addressing);
  }
  return { addressings, refused };
}
