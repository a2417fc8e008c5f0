import { setTimeout } from 'node:timers/promises';
import { until } from '@plinth/lab';
import { type Figure, median, percentile, shown } from './figure';
import { Game } from './game';
import { auditSize, inBareLab, rest, writesSince } from './process';
import type { Scenario } from './scenarios';

const SAMPLES = 100;
const P99_MS = 100;

/** From sending the status that turns a dependency ready, until the app's next write reaches the API server. */
export const measureLatency = (scenario: Scenario): Promise<Figure[]> =>
  inBareLab(async (lab) => {
    const [size] = scenario.sizes;
    const game = await Game.start(lab, scenario);
    for (const items of [scenario.ground(size), scenario.request(size)])
      await game.put(items).then(() => game.playOut());
    const { app } = game.player;
    app.signal('SIGCONT');
    await rest(lab, app);

    async function flip(isUp: boolean): Promise<number> {
      let size = auditSize(lab);
      const { sentAt = 0 } = (await scenario.neighbours.at(-1)?.(lab.client, isUp)) ?? {};
      await until(() => {
        if (auditSize(lab) === size) throw new Error(`${scenario.app} did not react`);
      });
      while (size !== auditSize(lab)) {
        size = auditSize(lab);
        await setTimeout(80);
      }
      return sentAt;
    }
    const sent = [];
    while (sent.length < SAMPLES) sent.push(await flip(false).then(() => flip(true)));

    const arrivals = writesSince(lab, sent[0] ?? 0).map(({ from }) => from);
    const waits = sent.map((time) => Math.min(...arrivals.filter((from) => from >= time)) - time);
    const detail = `median ${shown(median(waits))} ms`;
    return [
      {
        group: 'From a ready dependency to a write, p99',
        what: scenario.app,
        value: percentile(waits, 0.99),
        unit: 'ms',
        atMost: P99_MS,
        detail,
      },
    ];
  });
