import {
  Deployment,
  Event,
  Job,
  NetworkPolicy,
  Pod,
  PodDisruptionBudget,
  Secret,
} from '@plinth/api-kubernetes';
import { Topology } from '@plinth/api-openstack';
import { beside, type Sources } from '@plinth/runtime';
import { all } from '../all';
import { gatherConfigSecrets } from '../config/custom';
import { gatherRevisions } from '../config/revision';
import { gatherDatabase } from '../database/gather';
import { exposuresOf, gatherServices } from '../exposure';
import { gatherRoute } from '../network/route';
import { gatherRbac } from '../rbac';
import { gatherCatalog } from '../registration/gather';
import { gatherRelease } from '../release/gather';
import { gatherTls } from '../tls';
import { gatherAttachments } from '../workload/attachments';
import { apiPodsAmong } from '../workload/deployment';
import type { Layout } from './inputs';
import { servingAmong } from './serving';
import { type Subject, titleOf } from './subject';

/** The Services have fixed names, which is why a namespace has one object of each kind. */
export function usualLayout({ profile, owner }: Subject): Layout {
  const { name } = owner.metadata;
  return {
    names: { deployment: name, container: `${name}-api`, dbSync: `${name}-db-sync` },
    exposures: exposuresOf(owner.spec, profile.name),
    sharedLogin: { key: `${titleOf(profile)}DatabasePassword` },
  };
}

/** The reads that every service makes. */
export async function gatherService(subject: Subject, layout: Layout, sources: Sources) {
  const { profile, owner } = subject;
  const { namespace } = owner.metadata;
  const { exposures, names, sharedLogin, registration } = layout;
  const { read, now, replica, publicRoots } = sources;
  const found = await all({
    serving: read.list(profile.kind, { namespace }).then(servingAmong),
    secret: read.get(Secret, beside(owner, owner.spec.secret)),
    database: gatherDatabase(subject, sources, sharedLogin),
    revisions: gatherRevisions(subject, read),
    configSecrets: gatherConfigSecrets(subject, read),
    tls: gatherTls(subject, read),
    topologies: read.list(Topology, { namespace }),
    attachments: gatherAttachments(subject, read),
    rbac: gatherRbac(subject, read),
    services: gatherServices(subject, exposures, read),
    wayIn: gatherRoute(subject, read),
    networkPolicy: read.get(NetworkPolicy, beside(owner, names.deployment)),
    refusals: read.list(Event, { namespace, aspect: ({ message }) => message }),
    dbSync: read.get(Job, beside(owner, names.dbSync)),
    release: gatherRelease(subject, names.deployment, read),
    deployment: read.get(Deployment, beside(owner, names.deployment)),
    budget: read.get(PodDisruptionBudget, beside(owner, names.deployment)),
    pods: read.list(Pod, { namespace }),
    catalog: registration && gatherCatalog(subject, registration, read),
  });
  return { ...layout, ...found, subject, now, replica, publicRoots, apiPods: apiPodsAmong(found.pods) };
}
