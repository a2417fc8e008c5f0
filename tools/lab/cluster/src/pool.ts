import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { isRecord } from '@plinth/api-kubernetes';
import { messageOf } from '@plinth/runtime';
import { EtcdSnapshot } from './etcd-snapshot';
import { Lab, type LabOptions } from './lab';

interface Member {
  readonly lab: Lab;
  readonly snapshot: EtcdSnapshot;
}

/**
 * Lends API servers to test files, each to one file at a time, and starts another only when all are lent.
 * A loan lasts as long as its connection, so it also ends when a test's process crashes.
 */
export class ControlPlanePool {
  private readonly started: Promise<Member>[] = [];
  /** Each resolves once the last borrower's objects are gone. */
  private readonly free: Promise<Member>[] = [];
  private readonly stopping = new AbortController();

  constructor(private readonly options: LabOptions) {}

  /** Answers with one line of JSON: the control plane's `folder`, or an `error`. */
  async lend(borrower: Socket): Promise<void> {
    const returned = new Promise((resolve) => borrower.resume().once('close', resolve));
    try {
      const member = await (this.free.pop() ?? this.startMember());
      borrower.write(`${JSON.stringify({ folder: member.lab.folder })}\n`);
      await returned;
      const restored = member.snapshot.restore().then(() => member);
      // The next borrower is told of a failure.
      restored.catch(() => undefined);
      this.free.push(restored);
    } catch (error) {
      borrower.end(`${JSON.stringify({ error: messageOf(error) })}\n`);
    }
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    for (const result of await Promise.allSettled(this.started))
      if (result.status === 'fulfilled') await result.value.lab.stop();
  }

  private startMember(): Promise<Member> {
    const member = Lab.start({ ...this.options, isBare: true, signal: this.stopping.signal }).then(
      async (lab) => ({ lab, snapshot: await EtcdSnapshot.take(lab.controlPlane.etcdUrl) }),
    );
    this.started.push(member);
    return member;
  }
}

/** A lab on an API server of the pool that Jest's global set-up serves. Stopping the lab returns the server. */
export async function borrowLab(): Promise<Lab> {
  const port = Number(process.env.PLINTH_POOL_PORT);
  if (!port) throw new Error("there is no pool of control planes; run Jest with the project's configuration");
  const socket = connect(port, '127.0.0.1');
  const giveBack = async () => {
    if (!socket.closed) await once(socket.end(), 'close');
  };
  try {
    const lines: unknown[] = await once(createInterface(socket), 'line');
    const reply: unknown = JSON.parse(String(lines[0]));
    const { folder, error } = isRecord(reply) ? reply : {};
    if (typeof folder !== 'string') throw new Error(`the pool has no control plane: ${String(error)}`);
    return await Lab.attach(folder, giveBack);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
