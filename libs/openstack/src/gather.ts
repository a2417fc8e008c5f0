import { Deployment, Job, Pod, PodDisruptionBudget, Secret } from '@plinth/api-kubernetes';
import type { Sources } from '@plinth/runtime';
import { gatherConfig } from './config/files';
import { gatherDatabase, type SharedLogin } from './database/gather';
import { type Exposure, gatherServices } from './exposure';
import { gatherRbac } from './rbac';
import { gatherRelease } from './release/gather';
import { refTo, type Subject } from './service';
import { gatherTls } from './tls';
import { apiPodsAmong } from './workload/deployment';
import { gatherScheduling } from './workload/scheduling';

/** Awaits the values of an object, all at once. */
export async function all<T extends Record<string, unknown>>(
  reads: T,
): Promise<{ [Key in keyof T]: Awaited<T[Key]> }>;
export async function all(reads: Record<string, unknown>): Promise<Record<string, unknown>> {
  return Object.fromEntries(
    await Promise.all(Object.entries(reads).map(async ([key, read]) => [key, await read] as const)),
  );
}

/** What a service's spec and kind decide before anything is read. */
export interface Layout {
  readonly subject: Subject;
  readonly exposures: readonly Exposure[];
  readonly names: { readonly deployment: string; readonly dbSync: string };
  /** The image that the spec asks for. */
  readonly image: string;
}

export type ServiceInputs = Awaited<ReturnType<typeof gatherService>>;

/** The reads that every API service makes. */
export async function gatherService(
  layout: Layout,
  sources: Sources,
  sharedLogin: SharedLogin,
  prefersShared = false,
) {
  const { subject, exposures, names } = layout;
  const { read, now } = sources;
  const found = await all({
    secret: read.get(Secret, refTo(subject, sharedLogin.secretName)),
    database: gatherDatabase(subject, sources, sharedLogin, prefersShared),
    config: gatherConfig(subject, read),
    tls: gatherTls(subject, read),
    scheduling: gatherScheduling(subject, read),
    rbac: gatherRbac(subject, read),
    services: gatherServices(subject, exposures, read),
    dbSync: read.get(Job, refTo(subject, names.dbSync)),
    releases: gatherRelease(subject, names.deployment, read),
    deployment: read.get(Deployment, refTo(subject, names.deployment)),
    budget: read.get(PodDisruptionBudget, refTo(subject, names.deployment)),
    pods: read.list(Pod, { namespace: subject.owner.metadata.namespace }),
  });
  return { ...layout, ...found, now, apiPods: apiPodsAmong(found.pods) };
}
