import { setTimeout } from 'node:timers/promises';
import { type Exchange, type Interceptor, refusal, type Reply, untouched } from './app-proxy';
import type { Fault, FaultContext } from './fault';
import { LEASE_FAULTS } from './lease-faults';

/** Lets `intercept` have the writes one by one, so that a crash falls between two of them. */
function inTurn(intercept: Interceptor): Interceptor {
  let last: Promise<unknown> = Promise.resolve();
  return (exchange) => {
    if (!exchange.isWrite) return exchange.send();
    const turn = last.then(() => (exchange.isAbandoned() ? undefined : intercept(exchange)));
    last = turn.catch(() => undefined);
    return turn;
  };
}

/** Tells a write that changed something from one that a new process repeats, which would otherwise crash for ever. */
function progressMeter(): (reply: Reply) => boolean {
  const versions = new Set<string>();
  return ({ status, body }) => {
    const version = /"resourceVersion":"(\d+)"/.exec(body.toString())?.[1];
    if (status >= 300) return false;
    return version === undefined || versions.size < versions.add(version).size;
  };
}

async function crash(context: FaultContext): Promise<undefined> {
  context.countInjection();
  await context.crash();
}

/** Each process gets one write through, and dies as it sends the next. Its successor begins with that one. */
function crashBefore(context: FaultContext): void {
  const isProgress = progressMeter();
  let hasWritten = true;
  context.appProxy.intercept = inTurn(async (exchange) => {
    if (hasWritten) return ((hasWritten = false), crash(context));
    const reply = await exchange.send();
    hasWritten = isProgress(reply);
    return reply;
  });
}

function crashAfter(context: FaultContext): void {
  const isProgress = progressMeter();
  context.appProxy.intercept = inTurn(async (exchange) => {
    const reply = await exchange.send();
    return isProgress(reply) ? crash(context) : reply;
  });
}

/** Each kind is late by its own amount, so the app sees states that never were. */
function lag(context: FaultContext, mostMs: number): void {
  context.appProxy.onWatch = (watch) => {
    watch.lagMs = context.random.oneIn(3) ? 0 : context.random.below(mostMs);
    if (watch.lagMs > 0) context.countInjection();
  };
}

function dropEvents({ appProxy, random }: FaultContext): void {
  const chosen = [...appProxy.watches].filter(() => random.oneIn(2));
  for (const watch of chosen) watch.stall();
  void setTimeout(100 + random.below(600)).then(() => chosen.forEach((watch) => watch.expire()));
}

function fail({ random }: FaultContext, exchange: Exchange): Promise<Reply | undefined> {
  const serverError = refusal(500, 'InternalError');
  const answer = (reply: Reply) => () => Promise.resolve(reply);
  const forAny = [answer(refusal(429, 'TooManyRequests')), answer(serverError)];
  const forWrites = [answer(refusal(409, 'Conflict')), () => exchange.send().then(() => serverError)];
  return random.pick(exchange.isWrite ? [...forAny, ...forWrites] : forAny)();
}

const loseReply = (exchange: Exchange) => exchange.send().then(() => undefined);

/** Injects into one write in `count`, or one request in `count` if `reads` is set. */
const sometimes =
  (
    context: FaultContext,
    count: number,
    inject: Interceptor,
    { reads = false, otherwise = untouched } = {},
  ): Interceptor =>
  (exchange) => {
    if (!(exchange.isWrite || reads) || !context.random.oneIn(count)) return otherwise(exchange);
    context.countInjection();
    return inject(exchange);
  };

/** Injects once, at one of the first `count` writes. */
function once(context: FaultContext, count: number, inject: Interceptor): Interceptor {
  let left = context.random.below(count);
  return (exchange) => {
    if (!exchange.isWrite || left-- !== 0) return exchange.send();
    context.countInjection();
    return inject(exchange);
  };
}

const dropping =
  (context: FaultContext): Interceptor =>
  (exchange) => (dropEvents(context), exchange.send());

/** One ledger of each app that has any. With two, each replica could be held at another. */
const CONTESTED = /\/(openstackmacaddresses|ippools)\/[^/]+$/;

/** Holds a ledger's update until the other replica has made its own from the same version, or long enough for that. */
function crossing(context: FaultContext): Interceptor {
  const waiting = new Map<string, () => void>();
  // The loser's retry after its conflict is not held, so that it lands before the next phase.
  let openUntil = 0;
  return async (exchange) => {
    const { method, path, isWrite } = exchange;
    const resume = waiting.get(path);
    if (method !== 'PUT' || !CONTESTED.test(path)) await setTimeout(isWrite ? 150 : 0);
    else if (resume) {
      context.countInjection();
      openUntil = performance.now() + 1000;
      resume();
    } else if (performance.now() > openUntil) {
      await Promise.race([
        new Promise<void>((resolve) => waiting.set(path, resolve)),
        setTimeout(10_000, undefined, { ref: false }),
      ]);
      waiting.delete(path);
    }
    return exchange.send();
  };
}

export const FAULTS: Readonly<Record<string, Fault>> = {
  'crash-before': { summary: 'A crash at every write, before the server has it', setUp: crashBefore },
  'crash-after': { summary: 'A crash at every write, with its reply lost', setUp: crashAfter },
  stale: {
    summary: 'Watches late by up to 600 ms, each kind differently',
    setUp: (context) => lag(context, 600),
  },
  gone: {
    summary: 'Events dropped behind a 410',
    setUp: (context) => void (context.appProxy.intercept = sometimes(context, 5, dropping(context))),
  },
  stall: {
    summary: 'Every watch silent from one write on, with its connection open',
    // A watch is given up after 65 seconds at most.
    stuckAfterMs: 80_000,
    setUp(context) {
      const stallAll = () => context.appProxy.watches.forEach((watch) => watch.stall());
      context.appProxy.intercept = once(context, 30, (exchange) => (stallAll(), exchange.send()));
    },
  },
  errors: {
    summary: '409, 429 or 500 to one request in six; a 500 also after the write was made',
    setUp: (context) =>
      void (context.appProxy.intercept = sometimes(context, 6, (exchange) => fail(context, exchange), {
        reads: true,
      })),
  },
  'lost-replies': {
    summary: 'The reply to each first write of an object lost, and the watches late',
    setUp(context) {
      const written = new Set<string>();
      context.appProxy.onWatch = (watch) => (watch.lagMs = 200 + context.random.below(200));
      context.appProxy.intercept = (exchange) => {
        const target = `${exchange.path}/${/"name":"([^"]*)"/.exec(exchange.body)?.[1] ?? ''}`;
        if (!exchange.isWrite || written.size === written.add(target).size) return exchange.send();
        context.countInjection();
        return loseReply(exchange);
      };
    },
  },
  restart: {
    summary: 'The API server killed and started again',
    isExclusive: true,
    // Kubernetes' own controllers take their time to come back.
    stuckAfterMs: 90_000,
    setUp(context) {
      let restarted = Promise.resolve();
      const inject = once(context, 30, (exchange) =>
        loseReply(exchange).then(() => void (restarted = context.restartApiServer())),
      );
      // Writes wait for the recorder, which would otherwise miss them.
      context.appProxy.intercept = (exchange) =>
        exchange.isWrite ? restarted.then(() => inject(exchange)) : exchange.send();
    },
  },
  rivals: {
    summary: 'Two replicas with no Lease between them, whose writes cross and whose watches are late',
    setUp(context) {
      lag(context, 150);
      context.appProxy.intercept = crossing(context);
      return context.startRival();
    },
  },
  ...LEASE_FAULTS,
  edits: { summary: 'A seeded sequence of edits, which ends where it began', between: 'edits' },
  damage: { summary: 'Children deleted, changed or annotated by someone else', between: 'damage' },
  mixed: {
    summary: 'Some of each: crashes, errors, lost replies, dropped events and late watches',
    setUp(context) {
      lag(context, 200);
      const interceptors: Interceptor[] = [
        () => context.crash().then(() => undefined),
        (exchange) => exchange.send().then(() => context.crash().then(() => undefined)),
        (exchange) => fail(context, exchange),
        loseReply,
        dropping(context),
      ];
      context.appProxy.intercept = sometimes(context, 6, (exchange) =>
        context.random.pick(interceptors)(exchange),
      );
    },
  },
};
