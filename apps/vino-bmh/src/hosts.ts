// The steps for all that a Vino has per node and per host, and for the pools behind them.
import type { Outcome } from '@plinth/conditions';
import { isRedundant, type Plan } from '@plinth/runtime';
import type { Inputs } from './gather';
import { checkAddresses } from './hold-back';
import { type Addressing, addressSite } from './ledger/addressing';
import type { Allocator } from './ledger/allocator';
import { release } from './ledger/release';
import { poolSteps } from './ledger/steps';
import { attempt, Refusal, refuse } from './refusal';
import { departureSteps, surplusSteps } from './removal';
import { renderNetworkData } from './render/network-data';
import { checkPoolsNotAwaited } from './restore';
import { keptNodes } from './sites/kept';
import { checkSite, siteSteps } from './sites/steps';
import { namesIn, type Site, type Survey } from './sites/survey';
import type { Layout } from './spec/layout';

export interface Ground extends Survey {
  readonly layout: Layout;
  readonly allocator: Allocator;
  readonly mayRemove: boolean;
}

export function planHosts(ground: Ground, inputs: Inputs): Plan {
  const { sites, contested, allocator, mayRemove } = ground;
  const { addressings, refused } = addressSites(ground, inputs);
  checkAddresses(addressings, inputs);
  const networkData = attempt(() => renderNetworkData(addressings, inputs));
  if (networkData instanceof Refusal) return { steps: [{ id: 'templates', outcome: networkData.outcome }] };

  const blocked = new Map([...contested, ...refused]);
  const kept = mayRemove ? keptNodes(ground, inputs) : [];
  const untouched = namesIn([...blocked.keys(), ...kept]);
  const frees = mayRemove && release(allocator.ledger, { addressings, untouched }, inputs);
  checkPoolsNotAwaited(allocator.ledger, inputs);
  const pools = poolSteps(allocator.ledger, inputs.settings.namespace);
  const scope = { wanted: namesIn([...sites, ...contested.keys(), ...kept]) };
  const removals = mayRemove ? [...surplusSteps(scope, inputs), ...departureSteps(scope, pools, inputs)] : [];
  return {
    steps: [
      ...pools,
      ...[...blocked].map(([site, outcome]) => ({ id: `node/${site.name}`, outcome })),
      ...kept.map(({ name, outcome }) => ({ id: `node/${name}`, outcome })),
      ...addressings.flatMap((addressing) => siteSteps(addressing, networkData, sites.length, inputs)),
      ...removals,
    ],
    irreversible:
      frees ||
      removals.some(({ writes = [] }) => !writes.every(isRedundant)) ||
      // To show an address is to vouch that no other pool has it, and to replace one that no node shows it.
      addressings.some(({ isStored, isShown, hasRedrawn }) => hasRedrawn || (isStored && !isShown)),
  };
}

/** A node gets all its addresses or none, and one that gets none holds up no other. */
function addressSites({ sites, layout, allocator }: Ground, inputs: Inputs) {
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
