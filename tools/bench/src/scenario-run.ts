import { groupBy, nameOf } from '@plinth/api-kubernetes';
import { claimsReady } from '@plinth/faults';
import type { AppOptions, Lab } from '@plinth/lab';
import { type Item, send } from '@plinth/lab-workloads';
import { inParallel, SteppedApp, type Work } from './process';
import type { Workload } from './scenarios';

const MAX_ROUNDS = 20;

/** A scenario in a lab, where its app and everyone else take turns. */
export class ScenarioRun {
  private constructor(
    private readonly lab: Lab,
    private readonly scenario: Workload,
    readonly main: SteppedApp,
    private readonly helper: SteppedApp | undefined,
  ) {}

  static async start(lab: Lab, scenario: Workload, options?: AppOptions): Promise<ScenarioRun> {
    const helper = scenario.helper === undefined ? undefined : await SteppedApp.start(lab, scenario.helper);
    const args = [...(scenario.args ?? []), ...((await scenario.setUp?.(lab)) ?? [])];
    return new ScenarioRun(
      lab,
      scenario,
      await SteppedApp.start(lab, scenario.app, { args, ...options }),
      helper,
    );
  }

  /** One kind after the other, so that namespaces come first. */
  async put(items: readonly Item[]): Promise<void> {
    const { client } = this.lab;
    for (const ofKind of groupBy(items, ({ kind }) => kind).values())
      await inParallel(ofKind, (item) => send(client, item));
  }

  /** Runs until all is ready, and gives the app's own time and requests. */
  async converge(): Promise<Work> {
    const { lab, scenario } = this;
    const total: Work = { ms: 0, requests: [] };
    for (let round = 1; ; round++) {
      const { ms, requests } = await this.main.turn();
      total.ms += ms;
      total.requests.push(...requests);
      await this.helper?.turn();
      for (const answer of scenario.neighbours) await answer(lab.client);
      const lists = await Promise.all(scenario.awaited.map((kind) => lab.client.list(kind)));
      const [late] = lists.flatMap(({ items }) => items).filter((object) => !claimsReady(object));
      if (!late) return total;
      if (round === MAX_ROUNDS)
        throw new Error(`${nameOf(late)} is not ready: ${JSON.stringify(late.status ?? null).slice(0, 900)}`);
    }
  }
}
