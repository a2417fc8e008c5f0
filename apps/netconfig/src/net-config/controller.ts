import { NetConfig } from '@plinth/api-director';
import { defineController } from '@plinth/runtime';
import { FINALIZERS } from '../common/names';
import { gather } from './gather';
import { plan } from './plan';
import { report, withOutcome } from './report';
import { stateOf } from './state';
import { planTeardown } from './teardown';

export const netConfigController = defineController({
  kind: NetConfig,
  gather,
  pause: (inputs) => inputs.pause,
  state: stateOf,
  marker: () => ({}),
  plan,
  finalizer: { name: FINALIZERS.netConfig, plan: planTeardown },
  report,
  reportFailure: withOutcome,
});
