import { existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import {
  Event,
  isTerminating,
  type Kind,
  type KubeObject,
  nameOf,
  Namespace,
  PersistentVolumeClaim,
} from '@plinth/api-kubernetes';
import { BareMetalHost } from '@plinth/api-machines';
import { Certificate } from '@plinth/api-openstack';
import { CoreControlPlane } from '@plinth/api-placement';
import { IpPool } from '@plinth/api-vino';
import { type Lab, until } from '@plinth/lab';
import { baseImage, installVinoAgent } from '@plinth/lab-stand-ins';
import { applyExamples, HYPERVISORS, NAMESPACE, RUNTIME_NAMESPACE } from '@plinth/lab-start';
import { APPS, RESOURCES } from '@plinth/cli/apps';
import { AppProcesses } from '../processes';
import { claimsReady, readyConditionOf } from '../invariants/readiness';
import { type StandIns, startStandIns } from '../stand-ins';
import { type Change, replay, RECORDED_KINDS, Recorder } from '../recorder';

export const NAMESPACES = [NAMESPACE, RUNTIME_NAMESPACE];

/** Kubernetes' Job controller and nmstate each take a second. */
const QUIET_MS = 1500;
const STUCK_MS = 40_000;

const ALL = 'all';

export function kindOf(object: KubeObject): Kind {
  const kind = RECORDED_KINDS.find((candidate) => candidate.is(object));
  if (!kind) throw new Error(`no app uses ${nameOf(object)}`);
  return kind;
}

/** The examples with all five apps, in a lab of their own. */
export class Cloud {
  readonly history: readonly Change[];
  private readonly generations: AppProcesses[] = [];

  private constructor(
    readonly lab: Lab,
    readonly standIns: StandIns,
    recorder: Recorder,
    /** The folder of a build. */
    private readonly bundles: string,
  ) {
    this.history = recorder.follow(ALL);
  }

  /** Resolves once everything is ready and in use. */
  static async start(lab: Lab, bundles: string): Promise<Cloud> {
    const recorder = await Recorder.start(lab, ({ metadata: { namespace } }) =>
      namespace === undefined || NAMESPACES.includes(namespace) ? ALL : undefined,
    );
    const cloud = new Cloud(lab, await startStandIns(lab), recorder, bundles);
    await cloud.furnish();
    await cloud.startApps();
    await cloud.addNodes();
    await applyExamples(lab);
    await cloud.standIns.mariadb.provide(NAMESPACE);
    await lab.client.create(PersistentVolumeClaim, baseImage({ namespace: NAMESPACE, name: 'guest-image' }));
    await cloud.converge();
    await cloud.provisionSpareHosts();
    await cloud.converge();
    return cloud;
  }

  /** What an installation has before any manifest or backup. */
  async furnish(): Promise<void> {
    // The builds from before the agent need a template.
    if (existsSync(`${this.bundles}/apps/vino-agent`)) await installVinoAgent(this.lab);
    else await this.lab.kubectl(['apply', '-f', 'tools/lab/workloads/vino-template.yaml']);
    const { apiVersion, kind } = Namespace;
    await this.lab.client.apply(Namespace, { apiVersion, kind, metadata: { name: NAMESPACE } });
  }

  async addNodes(): Promise<void> {
    for (const [name, options] of HYPERVISORS) await this.standIns.nodes.add(name, options);
  }

  /** The examples have no TLS, and so no CAs. These stay once TLS is off again. */
  async makeCas(): Promise<void> {
    for (const enabled of [true, false]) {
      for (const { metadata } of this.objects().filter(CoreControlPlane.is))
        await this.lab.client.mergePatch(CoreControlPlane, metadata, {
          spec: { tls: { ingress: { enabled } } },
        });
      await this.converge();
    }
    if (!this.objects().some((object) => Certificate.is(object) && object.spec.isCA))
      throw new Error('turning TLS on has made no CA');
  }

  async startApps(): Promise<void> {
    const processes = new AppProcesses(this.lab);
    this.generations.push(processes);
    const flags = new Map([
      ['controlplane', [`--host-namespace=${RUNTIME_NAMESPACE}`]],
      ['keystone', [`--resolve=${this.standIns.keystone.resolutions([NAMESPACE])}`]],
    ]);
    const started = APPS.map(({ name }) =>
      processes.start(name, {
        leaseNamespace: `leases-${name}`,
        bundle: `${this.bundles}/apps/${name}/main.js`,
        args: ['--shards=1', '--log-level=debug', ...(flags.get(name) ?? [])],
      }),
    );
    await Promise.all(started.map(async (app) => (await app).ready()));
  }

  async stopApps(): Promise<void> {
    await this.generations.at(-1)?.stop();
  }

  log(): string {
    return this.generations.map((processes) => processes.log()).join('');
  }

  deaths(): string[] {
    return this.generations.flatMap((processes) => processes.deaths());
  }

  objects(): KubeObject[] {
    return replay(this.history);
  }

  /** Resolves once nothing has changed for `quietMs`, or after `limitMs`. */
  async rest(quietMs = QUIET_MS, limitMs = 20_000): Promise<void> {
    const progress = () => this.history.filter(({ object }) => !Event.is(object)).length;
    const deadline = performance.now() + limitMs;
    for (let seen = -1, stillSince = 0; performance.now() < deadline;) {
      await setTimeout(50);
      if (seen !== progress()) stillSince = performance.now();
      seen = progress();
      if (performance.now() - stillSince >= quietMs) return;
    }
  }

  /** Resolves once every object is ready, and all is at rest. `assist` does the manual steps meanwhile. */
  async converge(assist?: () => Promise<void>): Promise<void> {
    let seen = -1;
    let stillSince = 0;
    const deadline = performance.now() + 6 * STUCK_MS;
    for (;;) {
      await this.rest();
      await assist?.();
      const pending = this.pending();
      if (pending.length === 0) return;
      if (seen !== this.history.length) stillSince = performance.now();
      seen = this.history.length;
      if (performance.now() > Math.min(stillSince + STUCK_MS, deadline))
        throw new Error(pending.slice(0, 4).join('\n    '));
    }
  }

  private pending(): string[] {
    const reports = (object: KubeObject) => RESOURCES.some((kind) => kind.is(object)) && !IpPool.is(object);
    return this.objects()
      .filter((object) => reports(object) && (isTerminating(object) || !claimsReady(object)))
      .map(
        (object) =>
          `${nameOf(object)} is not ready: ${JSON.stringify(readyConditionOf(object) ?? 'it has no status')}`,
      );
  }

  /** The BaremetalSet claims two hosts. The others get an image and no consumer, as when they are used by hand. */
  private async provisionSpareHosts(): Promise<void> {
    const hosts = () => this.objects().filter(BareMetalHost.is);
    const url = 'http://images.example.org/own.qcow2';
    const spec = { online: true, image: { url, checksum: `${url}.sha256sum` } };
    for (const host of hosts().filter(({ spec }) => !spec?.consumerRef))
      await this.lab.client.mergePatch(BareMetalHost, host.metadata, { spec });
    await until(() => {
      if (hosts().some(({ status }) => status?.provisioning?.state !== 'provisioned'))
        throw new Error('the hosts are not all provisioned');
    });
  }
}
