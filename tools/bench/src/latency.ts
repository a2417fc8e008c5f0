import { until } from '@plinth/lab';
import { type Figure, median, shown } from './figure';
import { ScenarioRun } from './scenario-run';
import { auditSize, inBareLab, rest, writesSince } from './process';
import type { Scenario } from './scenarios';

const SAMPLES = 20;

/** From sending the status that turns a dependency ready, until the app's next write reaches the API server. */
export const measureLatency = (scenario: Scenario): Promise<Figure[]> =>
  inBareLab(async (lab) => {
    const size = scenario.size / 10;
    const run = await ScenarioRun.start(lab, scenario);
    for (const items of [scenario.prerequisites(size), scenario.request(size)])
      await run.put(items).then(() => run.converge());
    const { app } = run.main;
    app.signal('SIGCONT');
    await rest(lab, app);

    /** It ends on an idle app. A busy one would see this change together with the next, and have nothing to write. */
    async function reactionTo(isUp: boolean): Promise<number> {
      const size = auditSize(lab);
      const { sentAt = 0 } = (await scenario.neighbours.at(-1)?.(lab.client, isUp)) ?? {};
      if (!sentAt) throw new Error(`${scenario.app} has no dependency to change`);
      const silence = `${scenario.app} wrote nothing after a dependency turned ${isUp ? 'ready' : 'unready'}`;
      return until(async () => {
        // Neither the app nor the log is read before the write, as that would delay it.
        if (auditSize(lab) === size) throw new Error(silence);
        await app.idle();
        const arrivals = writesSince(lab, sentAt).map(({ from }) => from);
        if (arrivals.length === 0) throw new Error(silence);
        return Math.min(...arrivals) - sentAt;
      });
    }
    const waits = [];
    while (waits.length < SAMPLES) waits.push(await reactionTo(false).then(() => reactionTo(true)));

    const detail = `at most ${shown(Math.max(...waits))} ms`;
    return [
      {
        group: 'From a ready dependency to a write',
        what: scenario.app,
        value: median(waits),
        unit: 'ms',
        detail,
      },
    ];
  });
