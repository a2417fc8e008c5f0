import {
  type Container,
  finalizersOf,
  jsonEqual,
  type Kind,
  type KubeObject,
  type PodSpec,
} from '@plinth/api-kubernetes';
import { type SeverityCondition, timestamp } from '@plinth/conditions';
import type { ApiClient } from '@plinth/runtime';

/** A pod that passes the `restricted` Pod Security level, with its `/tmp` in memory. */
export const restrictedPod = (container: Container, volumes: PodSpec['volumes'] = []): PodSpec => ({
  terminationGracePeriodSeconds: 1,
  automountServiceAccountToken: false,
  securityContext: {
    runAsNonRoot: true,
    runAsUser: 999,
    fsGroup: 999,
    seccompProfile: { type: 'RuntimeDefault' },
  },
  volumes: [{ name: 'tmp', emptyDir: { medium: 'Memory' } }, ...volumes],
  containers: [
    {
      ...container,
      env: [{ name: 'HOME', value: '/tmp' }, { name: 'LANG', value: 'C.UTF-8' }, ...(container.env ?? [])],
      volumeMounts: [{ name: 'tmp', mountPath: '/tmp' }, ...(container.volumeMounts ?? [])],
      securityContext: {
        allowPrivilegeEscalation: false,
        readOnlyRootFilesystem: true,
        capabilities: { drop: ['ALL'] },
      },
    },
  ],
});

/** Conditions that have been true since the object was made, so that reporting them twice changes nothing. */
export const trueConditions = ({ metadata }: KubeObject, ...types: string[]): SeverityCondition[] =>
  types.map((type) => ({
    type,
    status: 'True',
    reason: 'Ready',
    message: 'Simulated',
    lastTransitionTime: metadata.creationTimestamp ?? timestamp(new Date()),
  }));

export async function setFinalizer(
  client: ApiClient,
  kind: Kind,
  object: KubeObject | undefined,
  name: string,
  present: boolean,
): Promise<void> {
  if (
    !object ||
    finalizersOf(object).includes(name) === present ||
    (present && object.metadata.deletionTimestamp)
  )
    return;
  const finalizers = present
    ? [...finalizersOf(object), name]
    : finalizersOf(object).filter((other) => other !== name);
  await client.mergePatch(kind, object.metadata, {
    metadata: { resourceVersion: object.metadata.resourceVersion, finalizers },
  });
}

export async function report<T extends KubeObject>(
  client: ApiClient,
  kind: Kind<T>,
  object: T,
  status: T['status'],
): Promise<void> {
  if (!jsonEqual(object.status, status)) await client.replaceStatus(kind, object, status);
}
