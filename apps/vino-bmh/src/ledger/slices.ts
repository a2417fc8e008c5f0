import type { Node } from '@plinth/api-kubernetes';
import type { AddressRange, PoolSlice } from '@plinth/api-vino';
import { type Result, stalled } from '@plinth/conditions';
import type { Network } from '../spec/networks';
import type { Allocator } from './allocator';
import type { PoolDraft } from './pool-draft';
import type { Published } from './published';

export interface SliceGrant {
  readonly range: AddressRange;
  readonly isStored: boolean;
}

function findSlice(drafts: readonly PoolDraft[], test: (slice: PoolSlice) => boolean) {
  for (const draft of drafts) {
    const index = draft.slices.findIndex(test);
    const slice = draft.slices[index];
    if (slice) return { draft, index, slice };
  }
  return undefined;
}

const startsIn = (copies: readonly Published[] = []): Set<string> =>
  new Set(copies.flatMap(({ slices }) => [...slices.values()].map(({ start }) => start)));

/** A node's DHCP slice: the one that it has, else the one that it shows, else the first that nobody has or shows. */
export function grantSlice(
  { ledger, owner, published }: Allocator,
  node: Node,
  network: Network,
): Result<SliceGrant> {
  const { name } = node.metadata;
  const drafts = ledger.draftsFor(network.cidr);

  const cut = drafts.filter(({ slices }) => slices.length > 0).slice(0, 1);

  function findFree() {
    const held = new Set(
      drafts.flatMap(({ slices }) =>
        slices.filter(({ allocatedTo }) => allocatedTo).map(({ start }) => start),
      ),
    );
    const shownHere = startsIn(published.get(name));
    const shown = startsIn([...published.values()].flat());
    return (
      findSlice(cut, ({ start }) => !held.has(start) && shownHere.has(start)) ??
      findSlice(cut, ({ start }) => !held.has(start) && !shown.has(start))
    );
  }

  const found = findSlice(drafts, ({ allocatedTo }) => allocatedTo === name) ?? findFree();
  if (!found) {
    const cause = `network "${network.name}": the DHCP slices of IPPool ${cut[0]?.name ?? ''} are exhausted, so node ${name} has none`;
    return {
      problem: stalled('RangeExhausted', cause, { remedy: 'add some to the pool', awaited: cut[0]?.awaited }),
    };
  }
  const { start, stop } = found.slice;
  ledger.replaceSlice(found, { start, stop, allocatedTo: name, owner });
  const isStored = found.draft.live?.spec.allocatedRanges?.[found.index]?.allocatedTo === name;
  return { value: { range: { start, stop }, isStored } };
}
