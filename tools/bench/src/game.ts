import { groupBy, nameOf } from '@plinth/api-kubernetes';
import { claimsReady } from '@plinth/faults';
import type { Lab } from '@plinth/lab';
import { type Item, send } from '@plinth/lab-workloads';
import { inParallel, Player, type Work } from './process';
import type { Scenario } from './scenarios';

const MAX_ROUNDS = 20;

/** A scenario in a lab, where its app and everyone else take turns. */
export class Game {
  private constructor(
    private readonly lab: Lab,
    private readonly scenario: Scenario,
    readonly player: Player,
    private readonly helper: Player | undefined,
  ) {}

  static async start(lab: Lab, scenario: Scenario, nodeFlags?: readonly string[]): Promise<Game> {
    const helper = scenario.helper === undefined ? undefined : await Player.start(lab, scenario.helper);
    return new Game(
      lab,
      scenario,
      await Player.start(lab, scenario.app, { args: scenario.args, nodeFlags }),
      helper,
    );
  }

  /** One kind after the other, so that namespaces come first. */
  async put(items: readonly Item[]): Promise<void> {
    const { client } = this.lab;
    for (const ofKind of groupBy(items, ({ kind }) => kind).values())
      await inParallel(ofKind, (item) => send(client, item));
  }

  /** Plays until all is ready, and gives the app's own time and writes. */
  async playOut(): Promise<Work> {
    const { lab, scenario } = this;
    const total: Work = { ms: 0, serverCpu: 0, writes: [] };
    for (let round = 1; ; round++) {
      const { ms, serverCpu, writes } = await this.player.turn();
      total.ms += ms;
      total.serverCpu += serverCpu;
      total.writes.push(...writes);
      await this.helper?.turn();
      for (const answer of scenario.neighbours) await answer(lab.client);
      const lists = await Promise.all(scenario.awaited.map((kind) => lab.client.list(kind)));
      const [late] = lists.flatMap(({ items }) => items).filter((object) => !claimsReady(object));
      if (!late) return total;
      if (round === MAX_ROUNDS)
        throw new Error(`${nameOf(late)} is not ready: ${JSON.stringify(late.status).slice(0, 900)}`);
    }
  }
}
