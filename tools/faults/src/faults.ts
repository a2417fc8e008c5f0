import { setTimeout } from 'node:timers/promises';
import type { Random } from '@plinth/lab/random';
import { type Exchange, type Interceptor, refusal, type Reply, untouched, type Wire } from './wire';

/** What a fault can reach. */
export interface Rig {
  readonly wire: Wire;
  readonly random: Random;
  /** Counts a blow that was struck. A run without one proves nothing, and fails. */
  struck(): void;
  /** Kills the app, and starts it again. Resolves once it is dead. */
  crash(): Promise<void>;
  startRival(): Promise<void>;
  restartApiServer(): Promise<void>;
}

export interface Fault {
  readonly summary: string;
  /** Called before the story begins. */
  readonly arm?: (rig: Rig) => void | Promise<void>;
  /** What is done to the objects between the story's phases. */
  readonly between?: 'edits' | 'damage';
  /** It would disturb every other app's run too. */
  readonly isExclusive?: boolean;
  /** How long the app may do nothing before it counts as stuck, where the usual time is too short. */
  readonly patienceMs?: number;
}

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

async function crash(rig: Rig): Promise<undefined> {
  rig.struck();
  await rig.crash();
}

/** Each process gets one write through, and dies as it sends the next. Its successor begins with that one. */
function crashBefore(rig: Rig): void {
  const isProgress = progressMeter();
  let hasWritten = true;
  rig.wire.intercept = inTurn(async (exchange) => {
    if (hasWritten) return ((hasWritten = false), crash(rig));
    const reply = await exchange.send();
    hasWritten = isProgress(reply);
    return reply;
  });
}

function crashAfter(rig: Rig): void {
  const isProgress = progressMeter();
  rig.wire.intercept = inTurn(async (exchange) => {
    const reply = await exchange.send();
    return isProgress(reply) ? crash(rig) : reply;
  });
}

/** Each kind is late by its own amount, so the app sees states that never were. */
function lag(rig: Rig, mostMs: number): void {
  rig.wire.onWatch = (watch) => {
    watch.lagMs = rig.random.oneIn(3) ? 0 : rig.random.below(mostMs);
    if (watch.lagMs > 0) rig.struck();
  };
}

function dropEvents({ wire, random }: Rig): void {
  const chosen = [...wire.watches].filter(() => random.oneIn(2));
  for (const watch of chosen) watch.stall();
  void setTimeout(100 + random.below(600)).then(() => chosen.forEach((watch) => watch.expire()));
}

function fail({ random }: Rig, exchange: Exchange): Promise<Reply | undefined> {
  const serverError = refusal(500, 'InternalError');
  const answer = (reply: Reply) => () => Promise.resolve(reply);
  const forAny = [answer(refusal(429, 'TooManyRequests')), answer(serverError)];
  const forWrites = [answer(refusal(409, 'Conflict')), () => exchange.send().then(() => serverError)];
  return random.pick(exchange.isWrite ? [...forAny, ...forWrites] : forAny)();
}

const loseReply = (exchange: Exchange) => exchange.send().then(() => undefined);

/** Strikes one request in `count`, of the writes unless `reads` is set. */
const sometimes =
  (
    rig: Rig,
    count: number,
    strike: Interceptor,
    { reads = false, otherwise = untouched } = {},
  ): Interceptor =>
  (exchange) => {
    if (!(exchange.isWrite || reads) || !rig.random.oneIn(count)) return otherwise(exchange);
    rig.struck();
    return strike(exchange);
  };

/** Strikes once, at one of the first `count` writes. */
function once(rig: Rig, count: number, strike: Interceptor): Interceptor {
  let left = rig.random.below(count);
  return (exchange) => {
    if (!exchange.isWrite || left-- !== 0) return exchange.send();
    rig.struck();
    return strike(exchange);
  };
}

const dropping =
  (rig: Rig): Interceptor =>
  (exchange) => (dropEvents(rig), exchange.send());

/** One ledger of each app that has any. With two, each replica could be held at another. */
const CONTESTED = /\/(openstackmacaddresses|ippools)\/[^/]+$/;

/** Holds a ledger's update until the other replica has made its own from the same version, or long enough for that. */
function crossing(rig: Rig): Interceptor {
  const waiting = new Map<string, () => void>();
  // What the loser does about its conflict passes at once, before the story moves on.
  let openUntil = 0;
  return async (exchange) => {
    const { method, path, isWrite } = exchange;
    const release = waiting.get(path);
    if (method !== 'PUT' || !CONTESTED.test(path)) await setTimeout(isWrite ? 150 : 0);
    else if (release) {
      rig.struck();
      openUntil = performance.now() + 1000;
      release();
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
  'crash-before': { summary: 'A crash at every write, before the server has it', arm: crashBefore },
  'crash-after': { summary: 'A crash at every write, with its reply lost', arm: crashAfter },
  stale: { summary: 'Watches late by up to 600 ms, each kind differently', arm: (rig) => lag(rig, 600) },
  gone: {
    summary: 'Events dropped behind a 410',
    arm: (rig) => void (rig.wire.intercept = sometimes(rig, 5, dropping(rig))),
  },
  stall: {
    summary: 'Every watch silent from one write on, with its connection open',
    // A watch is given up after 65 seconds at most.
    patienceMs: 80_000,
    arm(rig) {
      const stallAll = () => rig.wire.watches.forEach((watch) => watch.stall());
      rig.wire.intercept = once(rig, 30, (exchange) => (stallAll(), exchange.send()));
    },
  },
  errors: {
    summary: '409, 429 or 500 to one request in six; a 500 also after the write was made',
    arm: (rig) =>
      void (rig.wire.intercept = sometimes(rig, 6, (exchange) => fail(rig, exchange), { reads: true })),
  },
  'lost-replies': {
    summary: 'The reply to each first write of an object lost, and the watches late',
    arm(rig) {
      const written = new Set<string>();
      rig.wire.onWatch = (watch) => (watch.lagMs = 200 + rig.random.below(200));
      rig.wire.intercept = (exchange) => {
        const target = `${exchange.path}/${/"name":"([^"]*)"/.exec(exchange.body)?.[1] ?? ''}`;
        if (!exchange.isWrite || written.size === written.add(target).size) return exchange.send();
        rig.struck();
        return loseReply(exchange);
      };
    },
  },
  restart: {
    summary: 'The API server killed and started again',
    isExclusive: true,
    // Kubernetes' own controllers take their time to come back.
    patienceMs: 90_000,
    arm(rig) {
      let restarted = Promise.resolve();
      const strike = once(rig, 30, (exchange) =>
        loseReply(exchange).then(() => void (restarted = rig.restartApiServer())),
      );
      // Writes wait for the witness, which would otherwise miss them.
      rig.wire.intercept = (exchange) =>
        exchange.isWrite ? restarted.then(() => strike(exchange)) : exchange.send();
    },
  },
  rivals: {
    summary: 'Two replicas with no Lease between them, whose writes cross and whose watches are late',
    arm(rig) {
      lag(rig, 150);
      rig.wire.intercept = crossing(rig);
      return rig.startRival();
    },
  },
  edits: { summary: 'A seeded sequence of edits, which ends where it began', between: 'edits' },
  damage: { summary: 'Children deleted, changed or annotated by someone else', between: 'damage' },
  mixed: {
    summary: 'Some of each: crashes, errors, lost replies, dropped events and late watches',
    arm(rig) {
      lag(rig, 200);
      const strikes: Interceptor[] = [
        () => rig.crash().then(() => undefined),
        (exchange) => exchange.send().then(() => rig.crash().then(() => undefined)),
        (exchange) => fail(rig, exchange),
        loseReply,
        dropping(rig),
      ];
      rig.wire.intercept = sometimes(rig, 6, (exchange) => rig.random.pick(strikes)(exchange));
    },
  },
};
