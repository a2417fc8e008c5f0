import {
  type ContainerStatus,
  controllerOf,
  isTerminating,
  jsonEqual,
  Pod,
  Secret,
  secretValue,
} from '@plinth/api-kubernetes';
import { isTrue } from '@plinth/conditions';
import { type Lab, simulate } from '@plinth/lab';
import type { ApiClient } from '@plinth/runtime';
import type { SimulatedKeystone } from './keystone';

/** How a pod behaves: it succeeds, runs for ever without finishing or turning ready, or crashes with this log. */
export type PodResult = 'works' | 'hangs' | { readonly crashesWith: string };

export const isReleaseQuery = ({ spec }: Pod): boolean => spec?.containers[0]?.command?.at(-1) === 'release';

/**
 * Stands in for the kubelet where there is no node: it reports on pods, and runs nothing. An image called `missing`
 * cannot be pulled, and one is of release 23 unless its name has `release-<n>`.
 */
export class SimulatedKubelet {
  /** By namespace. */
  private readonly results = new Map<string, (pod: Pod) => PodResult>();
  private wake: (pod: Pod['metadata']) => void = () => undefined;

  private constructor(
    private readonly lab: Lab,
    private readonly keystone: SimulatedKeystone | undefined,
  ) {}

  /** `keystone` gets the administrator of each bootstrap Job. */
  static async start(lab: Lab, keystone?: SimulatedKeystone): Promise<SimulatedKubelet> {
    const kubelet = new SimulatedKubelet(lab, keystone);
    kubelet.wake = await simulate(lab, 'kubelet', Pod, (pod, client) => kubelet.run(pod, client));
    return kubelet;
  }

  async decide(namespace: string, resultOf: (pod: Pod) => PodResult): Promise<void> {
    this.results.set(namespace, resultOf);
    for (const { metadata } of (await this.lab.client.list(Pod, { namespace })).items) this.wake(metadata);
  }

  private async run(pod: Pod, client: ApiClient): Promise<void> {
    const [container] = pod.spec?.containers ?? [];
    if (!container || isTerminating(pod) || pod.status?.phase === 'Succeeded') return;
    const { name, image = '' } = container;
    const result = this.results.get(pod.metadata.namespace ?? '')?.(pod) ?? 'works';
    const finishes = controllerOf(pod)?.kind === 'Job' && result === 'works' && !image.includes('missing');
    if (finishes) await this.bootstrap(pod, client);

    const release = /release-(\d+)/.exec(image)?.[1] ?? '23';
    const message = isReleaseQuery(pod) ? `${release}.0.0\nmigrations: of${release}\n` : undefined;
    const states: Pick<ContainerStatus, 'state' | 'lastState'> = image.includes('missing')
      ? { state: { waiting: { reason: 'ImagePullBackOff' } }, lastState: {} }
      : typeof result === 'object'
        ? {
            state: { waiting: { reason: 'CrashLoopBackOff' } },
            lastState: { terminated: { exitCode: 1, message: result.crashesWith } },
          }
        : { state: finishes ? { terminated: { exitCode: 0, message } } : { running: {} }, lastState: {} };
    const ready = result === 'works' && states.state?.running !== undefined;
    const [reported] = pod.status?.containerStatuses ?? [];
    if (
      jsonEqual(Object.keys(reported?.state ?? {}), Object.keys(states.state ?? {})) &&
      isTrue(pod.status?.conditions, 'Ready') === ready
    )
      return;
    await client.replaceStatus(Pod, pod, {
      ...pod.status,
      phase: finishes ? 'Succeeded' : 'Running',
      conditions: [
        {
          type: 'Ready',
          status: ready ? 'True' : 'False',
          lastTransitionTime: pod.metadata.creationTimestamp,
        },
      ],
      containerStatuses: [{ name, image, imageID: '', ready, restartCount: 0, ...states }],
    });
  }

  private async bootstrap({ metadata: { namespace = '' }, spec }: Pod, client: ApiClient): Promise<void> {
    const variable = (name: string) =>
      spec?.containers[0]?.env?.find((candidate) => candidate.name === `OS_BOOTSTRAP_${name}`);
    const source = variable('PASSWORD')?.valueFrom?.secretKeyRef;
    if (!source) return;
    const password = secretValue(
      await client.get(Secret, { namespace, name: source.name ?? '' }),
      source.key,
    );
    this.keystone?.bootstrap(
      namespace,
      variable('USERNAME')?.value?.replaceAll('$$', '$') ?? '',
      password ?? '',
    );
  }
}
