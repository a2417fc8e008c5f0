// Who should hold which shard. Each replica decides alone, from the Leases, and they settle on even shares.
import { createHash } from 'node:crypto';
import { BoundedMap } from '../bounded-map';

const MAX_REMEMBERED = 10_000;
/** Each event asks for its namespace's shard. */
const hashes = new BoundedMap<string, number>(MAX_REMEMBERED);
const hashOf = (namespace: string): number => createHash('sha256').update(namespace).digest().readUInt32BE();

/** Replicas of different releases work side by side during an update, so this can never change. */
export function shardOf(namespace: string, count: number): number {
  return hashes.getOrCompute(namespace, hashOf) % count;
}

/** One shard's Lease, as a replica last saw it. */
export interface Seat {
  /** Empty if it was released. */
  readonly holder: string;
  /** The replica that has asked its holder for it, if any. */
  readonly wantedBy: string;
  /** The number of shards that its last holder worked with. */
  readonly shards: number;
  /** When the hold, or the reservation for `wantedBy`, lapses on our own clock. */
  readonly freeAt: number;
}

export interface View {
  readonly seats: ReadonlyMap<number, Seat>;
  readonly me: string;
  readonly shards: number;
  readonly now: number;
}

export type Move = 'hold' | 'yield' | 'claim' | 'ask' | 'wait';

const isFree = (seat: Seat | undefined, now: number) => !seat || seat.freeAt <= now;

/** A live Lease of a replica that divides the namespaces differently. */
export const dissentIn = ({ seats, me, shards, now }: View): [number, Seat] | undefined =>
  [...seats].find(
    ([, seat]) => seat.holder !== '' && seat.holder !== me && seat.shards !== shards && !isFree(seat, now),
  );

/** A shard of the busiest replica, if that has at least two more than we do. We ask for one at a time. */
function shardToAskFor({ seats, me, shards, now }: View): number | undefined {
  const all = Array.from({ length: shards }, (_, index) => ({ index, seat: seats.get(index) }));
  if (all.some(({ seat }) => seat?.wantedBy === me || (seat?.holder !== me && isFree(seat, now))))
    return undefined;
  const shareOf = (replica: string) =>
    all.filter(({ seat }) => (seat?.wantedBy || seat?.holder) === replica).length;
  const [richest] = all
    .flatMap(({ index, seat }) =>
      seat?.holder && !seat.wantedBy ? { index, share: shareOf(seat.holder) } : [],
    )
    .sort((a, b) => b.share - a.share || b.index - a.index);
  return richest && richest.share >= shareOf(me) + 2 ? richest.index : undefined;
}

/** The first Lease settles the number of shards: two replicas that start at once with different ones cannot both take it. */
export function moveFor(index: number, view: View): Move {
  const { seats, me, shards, now } = view;
  const [seat, first] = [seats.get(index), seats.get(0)];
  if (seat?.holder === me) return seat.wantedBy || first?.shards !== shards ? 'yield' : 'hold';
  if (dissentIn(view) || (index > 0 && !(first?.holder && first.shards === shards))) return 'wait';
  if (isFree(seat, now)) return 'claim';
  return shardToAskFor(view) === index ? 'ask' : 'wait';
}
