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
import type { Fault, FaultContext } from './fault';
import { damage, edit } from './interference';
import { phaseLimit } from './phase-limit';
import { violationsIn, BYSTANDER } from './invariants';
import { claimsReady } from './invariants/readiness';
import { Replicas } from './replicas';
import { differences, type Snapshot, snapshotOf } from './snapshot';
import type { StandIns } from './stand-ins';
import { type Action, TIMEOUT_MS, PHASES, put, type Lifecycle } from './lifecycles/lifecycle';
import type { AppProxy } from './app-proxy';
import { type Change, replay, type Recorder } from './recorder';

/** How long nothing may happen for a run to count as quiet. Kubernetes' Job controller alone takes a second. */
const QUIET_MS = 1500;
const UNDISTURBED_QUIET_MS = 3000;
const STUCK_MS = 25_000;

export interface Setting {
  readonly lab: Lab;
  readonly standIns: StandIns;
  readonly recorder: Recorder;
  readonly appProxy: AppProxy;
  readonly lifecycle: Lifecycle;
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
  readonly injections: number;
  readonly log: string;
}

/** One lifecycle, once. */
export class Run {
  private readonly processes: AppProcesses;
  private readonly history: readonly Change[];
  private readonly states: Snapshot[] = [];
  private injections = 0;
  private replicas: Replicas | undefined;

  constructor(
    private readonly setting: Setting,
    private readonly disturbance?: Disturbance,
  ) {
    this.processes = new AppProcesses(setting.lab);
    this.history = setting.recorder.follow(setting.namespace);
  }

  async execute(): Promise<Outcome> {
    const { standIns, lifecycle, appProxy, recorder, namespace } = this.setting;
    appProxy.writes.length = 0;
    const failures = await this.perform().catch((error: unknown) => [messageOf(error)]);
    appProxy.calm();
    const deaths = this.processes.deaths();
    await this.processes.stop();
    recorder.forget(namespace);
    await lifecycle.clearAway?.(standIns, namespace);
    const notInjected = this.disturbance && this.injections === 0 ? ['the fault was never injected'] : [];
    const problems = [
      ...new Set([...this.violations(this.processes.log()), ...deaths, ...failures, ...notInjected]),
    ];
    return {
      states: this.states,
      problems,
      injections: this.injections,
      log: this.processes.log(),
    };
  }

  private async perform(): Promise<string[]> {
    const { lab, standIns, lifecycle, namespace } = this.setting;
    const { fault, seed = 0, expected } = this.disturbance ?? {};
    const random = new Random(seed);
    const bystanders = [Secret, ConfigMap].map((kind) => item(kind, { namespace, name: BYSTANDER }));
    await put(() => [item(Namespace, { name: namespace }), ...bystanders])(lab.client, namespace);
    await lifecycle.prepare?.(standIns, namespace);
    await this.startApps(random);

    const problems: string[] = [];
    for (const [index, phase] of PHASES.entries()) {
      for (const action of lifecycle.phases[phase]) await this.make(action);
      this.states.push(await this.settle(phase, expected?.[index]));
      if (phase !== 'create' || !fault?.between) continue;
      const context = {
        lifecycle,
        client: lab.client,
        namespace,
        random,
        objects: () => this.objects(),
        countInjection: () => this.injections++,
      };
      const check =
        fault.between === 'damage' ? await damage(context) : await edit(context).then(() => () => []);
      await this.settle(fault.between, expected?.[index]);
      problems.push(...check());
    }
    return problems;
  }

  private async startApps(random: Random): Promise<void> {
    const { lab, standIns, recorder, appProxy, lifecycle, namespace, bundle } = this.setting;
    const optionsFor = (app: string, role: string, keystone: string) => ({
      leaseNamespace: `leases-${lifecycle.app}-${role}`,
      args: [
        `--namespaces=${namespace}`,
        '--shards=1',
        '--log-level=debug',
        ...(lifecycle.flags?.(app, { namespace, keystone }) ?? []),
      ],
    });
    const throughProxy = (role: string) => ({
      ...optionsFor(lifecycle.app, role, appProxy.keystone),
      server: appProxy.apiServer,
      bundle,
    });
    const helper =
      lifecycle.helper === undefined
        ? undefined
        : await this.processes.start(
            lifecycle.helper,
            optionsFor(lifecycle.helper, 'helper', standIns.keystone.address),
          );
    // The fault is set up before the app starts, so that it affects the app's first watches too.
    const context: FaultContext = {
      appProxy,
      random,
      countInjection: () => this.injections++,
      crash: () => crash(),
      startRival: () => this.processes.start(lifecycle.app, throughProxy('rival')).then(() => undefined),
      async restartApiServer() {
        // The recorder lists after the restart, and would see only the last of the helper's writes to an object.
        helper?.signal('SIGSTOP');
        await recorder.drain();
        await lab.controlPlane.stopApiServer();
        await lab.controlPlane.startApiServer();
        await recorder.catchUp();
        helper?.signal('SIGCONT');
      },
    };
    const { setUp, setUpReplicas } = this.disturbance?.fault ?? {};
    if (setUpReplicas) {
      const setting = { lab, appProxy, namespace, processes: this.processes };
      this.replicas = new Replicas(setting, lifecycle.app, throughProxy('lead'));
      setUpReplicas(context, this.replicas);
      return this.replicas.start();
    }
    await setUp?.(context);
    const crash = await this.processes.startKillable(lifecycle.app, throughProxy('lead'));
  }

  /** As a user would, it tries again while the API server is away. */
  private async make(action: Action): Promise<void> {
    const { lab, namespace } = this.setting;
    const attempt = () =>
      action(lab.client, namespace).then(
        () => undefined,
        (error: unknown) => {
          if (error instanceof ApiError && [400, 422].includes(error.code)) return error;
          throw error;
        },
      );
    const refusal = await until(attempt, { timeoutMs: TIMEOUT_MS });
    if (refusal) throw refusal;
  }

  private objects(): KubeObject[] {
    return replay(this.history);
  }

  private violations(log = ''): string[] {
    const isDamaged = this.disturbance?.fault.between === 'damage';
    return [
      ...violationsIn({ history: this.history, writes: this.setting.appProxy.writes, log, isDamaged }),
      ...(this.replicas?.holders.violations.slice(0, 3) ?? []),
    ];
  }

  private snapshot(): Snapshot {
    const cloud = this.setting.standIns.keystone.cloud(this.setting.namespace);
    const collections = ['services', 'endpoints', 'users', 'projects', 'roles', 'role_assignments'];
    const catalog = collections.map((name) => [`Keystone's ${name}`, { entities: cloud.all(name) }] as const);
    return snapshotOf(this.objects(), Object.fromEntries(catalog));
  }

  /** Why the phase is not over yet, apart from differences in the state. */
  private pending(phase: string): string[] {
    const awaited = this.objects().filter((object) =>
      this.setting.lifecycle.awaited.some((kind) => kind.is(object)),
    );
    return awaited
      .filter((object) => phase === 'delete' || isTerminating(object) || !claimsReady(object))
      .map((object) => `${nameOf(object)} is left as ${JSON.stringify(object.status ?? null).slice(0, 400)}`);
  }

  /** Waits until the state is right, and the app has been quiet in it. It gives up once an invariant is broken. */
  private async settle(phase: string, expected: Snapshot | undefined): Promise<Snapshot> {
    const { writes } = this.setting.appProxy;
    // Kubernetes' own controllers repeat some Events for ever.
    const progress = () => this.history.filter(({ object }) => !Event.is(object)).length + writes.length;
    const limit = phaseLimit(this.processes.starts, performance.now());
    for (let stillMs = 0, seen = -1, tick = 1; ; tick++) {
      await setTimeout(250);
      // An app that has broken an invariant may never go quiet.
      if (tick % 20 === 0 && this.violations().length > 0) throw new Error(`given up during ${phase}`);
      stillMs = seen === progress() ? stillMs + 250 : 0;
      seen = progress();
      const cutOff = limit(this.processes.starts, performance.now());
      const isLate = stillMs > (this.disturbance?.fault.stuckAfterMs ?? STUCK_MS) || cutOff !== undefined;
      if (stillMs < (expected ? QUIET_MS : UNDISTURBED_QUIET_MS) && !isLate) continue;
      const state = this.snapshot();
      const problems = [...this.pending(phase), ...(expected ? differences(expected, state) : [])];
      if (problems.length === 0 && stillMs > 0) return state;
      if (isLate || this.processes.deaths().length > 0 || this.violations().length > 0) {
        const heading = `after ${phase}${stillMs > 0 ? '' : ', never quiet'}${cutOff ? `, ${cutOff}` : ''}:`;
        throw new Error([heading, ...problems.slice(0, 8)].join('\n    '));
      }
    }
  }
}
