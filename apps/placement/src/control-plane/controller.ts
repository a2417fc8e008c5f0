import { annotationOf } from '@plinth/api-kubernetes';
import { CoreControlPlane } from '@plinth/api-placement';
import { type Controller, defineController } from '@plinth/runtime';
import type { Settings } from '../settings';
import { gather } from './gather';
import { plan } from './plan';
import { report, reportFailure } from './report';
import { durableState } from './restore';
import { INHERITED_FINALIZERS } from './section';

const STAGE = 'core.openstack.org/deployment-stage';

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
    // The children go with their owner.
    finalizer:
      settings.mode === 'standalone' ? { ...INHERITED_FINALIZERS, plan: () => ({ steps: [] }) } : undefined,
    report,
    reportFailure: (plane, failure, now) => reportFailure(plane, failure, settings.mode, now),
  });
