import { annotationOf } from '@plinth/api-kubernetes';
import { ADDED_SERVICE_FIELDS } from '@plinth/api-openstack';
import { CoreControlPlane } from '@plinth/api-placement';
import { defineController, type Additions, type Controller } from '@plinth/runtime';
import type { Settings } from '../settings';
import { gather } from './gather';
import { plan } from './plan';
import { report, reportFailure } from './report';
import { durableState } from './restore';
import { INHERITED_FINALIZERS } from './section';

const STAGE = 'core.openstack.org/deployment-stage';

const ADDITIONS: Additions = {
  spec: [...ADDED_SERVICE_FIELDS, 'auth.applicationCredential'].map((field) => `placement.template.${field}`),
  // The original's CRD keeps our status. But only an edit makes a new generation.
  isPruned: ({ observedGeneration }, { metadata }) => observedGeneration === metadata.generation,
};

export const controlPlaneController = (settings: Settings): Controller =>
  defineController({
    kind: CoreControlPlane,
    gather: (plane, sources) => gather(plane, sources, settings),
    pause: ({ plane }) =>
      annotationOf(plane, STAGE) === 'infrastructure-only'
        ? `its annotation ${STAGE} is infrastructure-only`
        : undefined,
    plan,
    state: durableState,
    additions: settings.mode === 'standalone' ? ADDITIONS : undefined,
    // The children go with their owner.
    finalizer:
      settings.mode === 'standalone' ? { ...INHERITED_FINALIZERS, plan: () => ({ steps: [] }) } : undefined,
    report,
    reportFailure: (plane, failure, now) => reportFailure(plane, failure, settings.mode, now),
  });
