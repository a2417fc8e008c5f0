import { Board, type BoardOptions } from './board';
import { Election, type ElectionOptions } from './election';

/** A replica's part in the elections of all its app's shards. */
export class Elections {
  private readonly board: Board;
  private readonly elections: Election[];
  private lastDisagreement: string | undefined;
  private stopped = false;

  constructor(options: BoardOptions & ElectionOptions) {
    this.board = new Board(options);
    this.elections = Array.from(
      { length: options.shards },
      (_, index) => new Election(this.board, index, options),
    );
    this.board.onChange = (changed) => {
      for (const election of this.elections) election.notice(changed);
      const disagreement = this.board.disagreement();
      if (disagreement && disagreement !== this.lastDisagreement) options.log.error(disagreement);
      this.lastDisagreement = disagreement;
    };
  }

  get leaseNames(): string[] {
    return this.elections.map((_, index) => this.board.nameOf(index));
  }

  async start(): Promise<void> {
    if (!this.stopped) await this.board.start();
    if (!this.stopped) for (const election of this.elections) election.start();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await Promise.all(this.elections.map((election) => election.stop()));
    await this.board.stop();
  }

  problems(): string[] {
    return [this.board.disagreement(), ...this.elections.map(({ problem }) => problem)].flatMap(
      (problem) => problem ?? [],
    );
  }
}
