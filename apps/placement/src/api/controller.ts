import { PlacementApi } from '@plinth/api-placement';
import type { Outcome } from '@plinth/conditions';
import {
  credentialStatus,
  type DefaultImages,
  defineService,
  invalidSpec,
  type Monitor,
} from '@plinth/openstack';
import type { Controller } from '@plinth/runtime';
import { PLACEMENT } from './profile';

const POLICY_FILE = 'policy.yaml';

/** It repeats the CRD's rule, as the CRD may be the original's. */
const overwriteKeyProblems = ({ spec }: PlacementApi): Outcome[] =>
  Object.keys(spec.defaultConfigOverwrite ?? {})
    .filter((file) => file !== POLICY_FILE)
    .map((file) =>
      invalidSpec(
        `spec.defaultConfigOverwrite[${file}]`,
        `spec.defaultConfigOverwrite has the key ${file}. Only the following keys are valid: ${POLICY_FILE}`,
      ),
    );

export const apiController = (images: DefaultImages, monitor: Monitor): Controller =>
  defineService({
    profile: PLACEMENT,
    resource: PlacementApi,
    images,
    monitor,
    additions: { spec: ['auth.applicationCredential', 'override.probes'] },
    layout: ({ spec }) => ({ registration: { serviceType: 'placement', spec } }),
    gather: () => ({}),
    status: credentialStatus,
    configure: ({ api }) => ({
      sections: {
        api: { auth_strategy: 'keystone' },
        oslo_policy: { policy_file: `/etc/placement/${POLICY_FILE}` },
      },
      specProblems: overwriteKeyProblems(api),
      server: { probes: api.spec.override?.probes },
    }),
  });
