// Faults for two replicas that share their shards. Each counts as injected only once the run's shard has changed hands.
import { setTimeout } from 'node:timers/promises';
import { type Interceptor, refusal, type Watch } from './app-proxy';
import type { Fault, FaultContext } from './fault';
import type { Replicas } from './replicas';

/** Longer than a Lease lasts. */
const OUTAGE_MS = 22_000;
/** Keeps a replica at work for the whole of its outage. */
const SLOW_REPLY_MS = 2000;

const after = <T>(ms: number, then: () => T | Promise<T>) =>
  setTimeout(ms, undefined, { ref: false }).then(then);

interface Outage {
  /** For the Lease requests of the replica that was at work when the outage began. */
  readonly during: Interceptor;
  /** For all other Lease requests. */
  readonly otherwise: Interceptor;
  readonly silencesWatch?: boolean;
  readonly onStart?: () => Promise<void>;
}

/** From one of the first writes on, the replica that sent it cannot renew its Leases for a while. */
const withOutage = (
  summary: string,
  outageFor: (context: FaultContext, replicas: Replicas) => Outage,
): Fault => ({
  summary,
  stuckAfterMs: 45_000,
  setUpReplicas(context, replicas) {
    const { appProxy, random } = context;
    const { during, otherwise, silencesWatch, onStart } = outageFor(context, replicas);
    const watches = new Map<string, Watch>();
    let writesLeft = 2 + random.below(8);
    let victim: string | undefined;
    appProxy.onLeaseWatch = (watch, replica) => {
      watches.set(replica, watch);
      if (silencesWatch && replica === victim) watch.stall();
    };
    appProxy.interceptLease = (exchange) => (exchange.replica === victim ? during : otherwise)(exchange);
    appProxy.intercept = async (exchange) => {
      const { isWrite, replica } = exchange;
      if (isWrite && replica && writesLeft-- === 0) {
        victim = replica;
        replicas.holders.onHandover = () => context.countInjection();
        if (silencesWatch) watches.get(replica)?.stall();
        void after(OUTAGE_MS, () => {
          victim = undefined;
          if (silencesWatch) watches.get(replica)?.expire();
        });
        await onStart?.();
      }
      const reply = await exchange.send();
      return isWrite && replica && replica === victim ? after(SLOW_REPLY_MS, () => reply) : reply;
    };
  },
});

export const LEASE_FAULTS: Readonly<Record<string, Fault>> = {
  handover: {
    summary: 'Two replicas on four shards, of which the one at work is replaced at one write in ten',
    stuckAfterMs: 45_000,
    setUpReplicas(context, replicas) {
      context.appProxy.intercept = (exchange) => {
        const { isWrite, replica } = exchange;
        if (isWrite && replica && context.random.oneIn(10) && replicas.replace(replica))
          replicas.holders.onHandover = () => context.countInjection();
        return exchange.send();
      };
    },
  },
  'leases-late': withOutage(
    "Every Lease request late, and one replica's by longer than a Lease lasts",
    ({ random }) => ({
      during: (exchange) => after(OUTAGE_MS, () => exchange.send()),
      otherwise: (exchange) => after(random.below(1000), () => exchange.send()),
    }),
  ),
  'leases-lost': withOutage(
    "Replies about Leases lost, a Lease deleted, and one replica's requests and watch lost",
    ({ random }, replicas) => ({
      during: () => Promise.resolve(undefined),
      otherwise: (exchange) => exchange.send().then((reply) => (random.oneIn(4) ? undefined : reply)),
      silencesWatch: true,
      onStart: () => replicas.deleteLease(),
    }),
  ),
  'leases-refused': withOutage(
    "409, 429 or 500 to one Lease request in four, and 403 to all of one replica's",
    ({ random }) => ({
      during: () => Promise.resolve(refusal(403, 'Forbidden')),
      otherwise: (exchange) =>
        random.oneIn(4)
          ? Promise.resolve(
              random.pick([
                refusal(409, 'Conflict'),
                refusal(429, 'TooManyRequests'),
                refusal(500, 'InternalError'),
              ]),
            )
          : exchange.send(),
    }),
  ),
};
