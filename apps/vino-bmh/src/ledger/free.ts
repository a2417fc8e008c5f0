import { annotationOf, isTerminating } from '@plinth/api-kubernetes';
import { NODE_ANNOTATION, type PoolEntry } from '@plinth/api-vino';
import { isInUse } from '../in-use';
import type { Inputs } from '../inputs';
import { credentialsNameOf, isLabelledFor, keyOf, networkDataNameOf } from '../names';
import type { Addressing } from './addressing';
import { hostOfKey } from './keys';
import type { Ledger } from './ledger';

export interface Needs {
  /** The nodes whose addresses have been worked out. They need those and no others. */
  readonly addressings: readonly Addressing[];
  /** The hosts and nodes, by name, that keep whatever they have. */
  readonly untouched: ReadonlySet<string>;
  /** Hosts and nodes whose entries are this Vino's even if the original, which recorded no owner, made them. */
  readonly inherited?: ReadonlySet<string>;
}

/**
 * Takes out of the ledger what the Vino has and nothing can still be using. It ends the ledger's use for this plan:
 * nothing is issued again in the pass that frees it. Gives whether anything was freed.
 */
export function freeUnused(
  ledger: Ledger,
  { addressings, untouched, inherited }: Needs,
  inputs: Inputs,
): boolean {
  const { vino, hosts, secrets } = inputs;
  const wantedHosts = new Set(addressings.flatMap((addressing) => addressing.hosts.map(({ name }) => name)));
  const wanted = new Set(
    addressings.flatMap(({ site, networks, hosts: siteHosts }) => [
      ...networks.flatMap(({ bridge, slice }) => [
        `${site.name} ${bridge?.ip ?? ''}`,
        `${site.name} from ${slice?.start ?? ''}`,
      ]),
      ...siteHosts.flatMap(({ name, ports }) => ports.map(({ ip }) => `${name} ${ip}`)),
    ]),
  );
  const isSpare = (holder: string, what: string, owner: string | undefined) =>
    (owner ? owner === keyOf(vino) : inherited?.has(holder) === true) &&
    !untouched.has(holder) &&
    !wanted.has(`${holder} ${what}`);

  function hostMayUse(name: string, { mac }: PoolEntry): boolean {
    const host = hosts.get(name);
    if (wantedHosts.has(name)) {
      // An interface was dropped. A provisioned machine goes on using it, and so does a host that boots from it.
      return (
        host !== undefined && (isTerminating(host) || isInUse(host) || host.spec?.bootMACAddress === mac)
      );
    }
    const own = [networkDataNameOf(name), credentialsNameOf(name)].flatMap(
      (secret) => secrets.get(secret) ?? [],
    );
    return host !== undefined || own.some((secret) => !isTerminating(secret));
  }

  /** Nodes with a host that may still use an address that is no longer wanted, and so the bridge behind it. */
  const lingering = new Set(
    [...hosts]
      .filter(([name, host]) => !wantedHosts.has(name) && isLabelledFor(vino, host))
      .flatMap(([, host]) => annotationOf(host, NODE_ANNOTATION) ?? []),
  );
  const freed = new Set<PoolEntry>();
  const entries = ledger.drafts.flatMap((draft) => draft.entries);
  for (const entry of entries) {
    const name = hostOfKey(entry.allocatedTo);
    if (name === undefined || !isSpare(name, entry.ip, entry.owner)) continue;
    const host = hosts.get(name);
    if (!hostMayUse(name, entry)) freed.add(entry);
    else if (host) lingering.add(annotationOf(host, NODE_ANNOTATION) ?? '');
  }
  for (const entry of entries) {
    const { allocatedTo: node, ip, owner } = entry;
    if (hostOfKey(node) === undefined && isSpare(node, ip, owner) && !lingering.has(node)) freed.add(entry);
  }

  let hasFreedSlice = false;
  for (const draft of ledger.drafts) {
    draft.entries.splice(0, Infinity, ...draft.entries.filter((entry) => !freed.has(entry)));
    for (const [index, { start, stop, allocatedTo: node, owner }] of draft.slices.entries()) {
      if (!node || !isSpare(node, `from ${start}`, owner) || lingering.has(node)) continue;
      draft.slices[index] = { start, stop, allocatedTo: '' };
      hasFreedSlice = true;
    }
  }
  return hasFreedSlice || freed.size > 0;
}
