import { setTimeout } from 'node:timers/promises';
import {
  ConfigMap,
  Event,
  isTerminating,
  type KubeObject,
  nameOf,
  Namespace,
  Secret,
} from '@plinth/api-kubernetes';
import { Random } from '@plinth/lab/random';
import { type Lab, until } from '@plinth/lab';
import { item } from '@plinth/lab-workloads';
import { ApiError, messageOf } from '@plinth/runtime';
import { AppProcesses } from './processes';
import type { Fault } from './faults';
import { damage, edit } from './interference';
import { phaseLimit } from './phase-limit';
import { breachesIn, BYSTANDER } from './promises';
import { claimsReady } from './promises/readiness';
import { differences, type Snapshot, snapshotOf } from './snapshot';
import type { StandIns } from './stand-ins';
import { type Move, PATIENCE_MS, PHASES, put, type Story } from './stories/story';
import type { Wire } from './wire';
import { type Change, replay, type Witness } from './witness';

/** How long nothing may happen for a run to count as quiet. Kubernetes' Job controller alone takes a second. */
const QUIET_MS = 1500;
const UNDISTURBED_QUIET_MS = 3000;
const STUCK_MS = 25_000;

export interface Setting {
  readonly lab: Lab;
  readonly standIns: StandIns;
  readonly witness: Witness;
  readonly wire: Wire;
  readonly story: Story;
  readonly namespace: string;
  /** In place of the app's own. */
  readonly bundle?: string;
}

export interface Disturbance {
  readonly fault: Fault;
  readonly seed: number;
  /** The undisturbed run's state after each phase. */
  readonly expected: readonly Snapshot[];
}

export interface Outcome {
  readonly states: readonly Snapshot[];
  readonly problems: readonly string[];
  readonly blows: number;
  readonly log: string;
}

/** One story, once. */
export class Run {
  private readonly processes: AppProcesses;
  private readonly history: readonly Change[];
  private readonly states: Snapshot[] = [];
  private blows = 0;

  constructor(
    private readonly setting: Setting,
    private readonly disturbance?: Disturbance,
  ) {
    this.processes = new AppProcesses(setting.lab);
    this.history = setting.witness.follow(setting.namespace);
  }

  async play(): Promise<Outcome> {
    const { standIns, story, wire, witness, namespace } = this.setting;
    wire.writes.length = 0;
    const failures = await this.perform().catch((error: unknown) => [messageOf(error)]);
    wire.calm();
    const deaths = this.processes.deaths();
    await this.processes.stop();
    witness.dismiss(namespace);
    await story.clearAway?.(standIns, namespace);
    const unstruck = this.disturbance && this.blows === 0 ? ['the fault never struck'] : [];
    const problems = [
      ...new Set([...this.breaches(this.processes.log()), ...deaths, ...failures, ...unstruck]),
    ];
    return {
      states: this.states,
      problems,
      blows: this.blows,
      log: this.processes.log(),
    };
  }

  private async perform(): Promise<string[]> {
    const { lab, standIns, story, namespace } = this.setting;
    const { fault, seed = 0, expected } = this.disturbance ?? {};
    const random = new Random(seed);
    const bystanders = [Secret, ConfigMap].map((kind) => item(kind, { namespace, name: BYSTANDER }));
    await put(() => [item(Namespace, { name: namespace }), ...bystanders])(lab.client, namespace);
    await story.prepare?.(standIns, namespace);
    await this.startApps(random);

    const problems: string[] = [];
    for (const [index, phase] of PHASES.entries()) {
      for (const move of story.phases[phase]) await this.make(move);
      this.states.push(await this.settle(phase, expected?.[index]));
      if (phase !== 'create' || !fault?.between) continue;
      const scene = {
        story,
        client: lab.client,
        namespace,
        random,
        objects: () => this.objects(),
        struck: () => this.blows++,
      };
      const check = fault.between === 'damage' ? await damage(scene) : await edit(scene).then(() => () => []);
      await this.settle(fault.between, expected?.[index]);
      problems.push(...check());
    }
    return problems;
  }

  private async startApps(random: Random): Promise<void> {
    const { lab, standIns, witness, wire, story, namespace, bundle } = this.setting;
    const optionsFor = (app: string, role: string, keystone: string) => ({
      leaseNamespace: `leases-${story.app}-${role}`,
      args: [
        `--namespaces=${namespace}`,
        '--shards=1',
        '--log-level=debug',
        ...(story.flags?.(app, { namespace, keystone }) ?? []),
      ],
    });
    const onWire = (role: string) => ({
      ...optionsFor(story.app, role, wire.keystone),
      server: wire.apiServer,
      bundle,
    });
    if (story.helper)
      await this.processes.start(story.helper, optionsFor(story.helper, 'helper', standIns.keystone.address));
    // Armed first, so that the fault has the app's first watches too.
    await this.disturbance?.fault.arm?.({
      wire,
      random,
      struck: () => this.blows++,
      crash: () => crash(),
      startRival: () => this.processes.start(story.app, onWire('rival')).then(() => undefined),
      async restartApiServer() {
        await lab.controlPlane.stopApiServer();
        await lab.controlPlane.startApiServer();
        await witness.catchUp();
      },
    });
    const crash = await this.processes.startKillable(story.app, onWire('lead'));
  }

  /** As a user would, it tries again while the API server is away. */
  private async make(move: Move): Promise<void> {
    const { lab, namespace } = this.setting;
    const attempt = () =>
      move(lab.client, namespace).then(
        () => undefined,
        (error: unknown) => {
          if (error instanceof ApiError && [400, 422].includes(error.code)) return error;
          throw error;
        },
      );
    const refusal = await until(attempt, { timeoutMs: PATIENCE_MS });
    if (refusal) throw refusal;
  }

  private objects(): KubeObject[] {
    return replay(this.history);
  }

  private breaches(log = ''): string[] {
    const isDamaged = this.disturbance?.fault.between === 'damage';
    return breachesIn({ history: this.history, writes: this.setting.wire.writes, log, isDamaged });
  }

  private snapshot(): Snapshot {
    const cloud = this.setting.standIns.keystone.cloud(this.setting.namespace);
    const collections = ['services', 'endpoints', 'users', 'projects', 'roles', 'role_assignments'];
    const catalog = collections.map((name) => [`Keystone's ${name}`, { entities: cloud.all(name) }] as const);
    return snapshotOf(this.objects(), Object.fromEntries(catalog));
  }

  /** What keeps a phase from being over, but for its state. */
  private pending(phase: string): string[] {
    const awaited = this.objects().filter((object) =>
      this.setting.story.awaited.some((kind) => kind.is(object)),
    );
    return awaited
      .filter((object) => phase === 'delete' || isTerminating(object) || !claimsReady(object))
      .map((object) => `${nameOf(object)} is left as ${JSON.stringify(object.status ?? null).slice(0, 400)}`);
  }

  /** Waits until the state is right, and the app has been quiet in it. It gives up once a promise is broken. */
  private async settle(phase: string, expected: Snapshot | undefined): Promise<Snapshot> {
    const { writes } = this.setting.wire;
    // Kubernetes' own controllers repeat some Events for ever.
    const progress = () => this.history.filter(({ object }) => !Event.is(object)).length + writes.length;
    const limit = phaseLimit(this.processes.starts, performance.now());
    for (let stillMs = 0, seen = -1, tick = 1; ; tick++) {
      await setTimeout(250);
      // An app that has broken a promise may never go quiet.
      if (tick % 20 === 0 && this.breaches().length > 0) throw new Error(`given up during ${phase}`);
      stillMs = seen === progress() ? stillMs + 250 : 0;
      seen = progress();
      const cutOff = limit(this.processes.starts, performance.now());
      const isLate = stillMs > (this.disturbance?.fault.patienceMs ?? STUCK_MS) || cutOff !== undefined;
      if (stillMs < (expected ? QUIET_MS : UNDISTURBED_QUIET_MS) && !isLate) continue;
      const state = this.snapshot();
      const amiss = [...this.pending(phase), ...(expected ? differences(expected, state) : [])];
      if (amiss.length === 0 && stillMs > 0) return state;
      if (isLate || this.processes.deaths().length > 0 || this.breaches().length > 0) {
        const heading = `after ${phase}${stillMs > 0 ? '' : ', never quiet'}${cutOff ? `, ${cutOff}` : ''}:`;
        throw new Error([heading, ...amiss.slice(0, 8)].join('\n    '));
      }
    }
  }
}
