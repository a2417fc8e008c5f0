// Who should hold which shard. Each replica decides alone, from the Leases, and they settle on even shares.
import { createHash } from 'node:crypto';

/** Replicas of different releases work side by side during an update, so this can never change. */
export function shardOf(namespace: string, count: number): number {
  return createHash('sha256').update(namespace).digest().readUInt32BE() % count;
}

/** One shard's Lease, as a replica last saw it. */
export interface LeaseState {
  /** Empty if its holder gave it up. */
  readonly holder: string;
  /** The replica that has asked its holder for it, if any. */
  readonly wantedBy: string;
  /** The number of shards that its last holder worked with. */
  readonly shards: number;
  /** When the hold, or the reservation for `wantedBy`, lapses on our own clock. */
  readonly freeAt: number;
}

export interface View {
  readonly states: ReadonlyMap<number, LeaseState>;
  readonly me: string;
  readonly shards: number;
  readonly now: number;
}

export type Action = 'hold' | 'yield' | 'claim' | 'ask' | 'wait';

const isFree = (state: LeaseState | undefined, now: number) => !state || state.freeAt <= now;

/** A live Lease of a replica that divides the namespaces differently. */
export const conflictingLease = ({ states, me, shards, now }: View): [number, LeaseState] | undefined =>
  [...states].find(
    ([, state]) =>
      state.holder !== '' && state.holder !== me && state.shards !== shards && !isFree(state, now),
  );

/** A shard of the busiest replica, if that has at least two more than we do. We ask for one at a time. */
function shardToAskFor({ states, me, shards, now }: View): number | undefined {
  const all = Array.from({ length: shards }, (_, index) => ({ index, state: states.get(index) }));
  if (all.some(({ state }) => state?.wantedBy === me || (state?.holder !== me && isFree(state, now))))
    return undefined;
  const shareOf = (replica: string) =>
    all.filter(({ state }) => (state?.wantedBy || state?.holder) === replica).length;
  const [busiest] = all
    .flatMap(({ index, state }) =>
      state?.holder && !state.wantedBy ? { index, share: shareOf(state.holder) } : [],
    )
    .sort((a, b) => b.share - a.share || b.index - a.index);
  return busiest && busiest.share >= shareOf(me) + 2 ? busiest.index : undefined;
}

/** The first Lease settles the number of shards: two replicas that start at once with different ones cannot both take it. */
export function actionFor(index: number, view: View): Action {
  const { states, me, shards, now } = view;
  const state = states.get(index);
  const first = states.get(0);
  if (state?.holder === me) return state.wantedBy || first?.shards !== shards ? 'yield' : 'hold';
  if (conflictingLease(view) || (index > 0 && !(first?.holder && first.shards === shards))) return 'wait';
  if (isFree(state, now)) return 'claim';
  return shardToAskFor(view) === index ? 'ask' : 'wait';
}
