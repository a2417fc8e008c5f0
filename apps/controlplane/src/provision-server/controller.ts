import { ProvisionServer } from '@plinth/api-director';
import { ready, summarize } from '@plinth/conditions';
import { type Controller, defineController, outcomesOf } from '@plinth/runtime';
import { pauseOf, withOutcome } from '../common/status';
import { gather } from './gather';
import { plan } from './plan';

const PROVISIONED = ready(
  'OpenStackProvisionServerCondReasonProvisioned',
  'OpenStackProvisionServer has been provisioned',
);

export const provisionServerController = (image: string): Controller =>
  defineController({
    kind: ProvisionServer,
    gather: (server, { read }) => gather(server, read, image),
    pause: ({ server, backups }) => pauseOf(server, backups),
    additions: { spec: ['nodeSelector', 'caConfigMap'] },
    plan,
    report: ({ server }, results, now, { serving }) => ({
      ...withOutcome(server, summarize(outcomesOf(results), PROVISIONED), now),
      localImageUrl: serving?.localImageUrl,
      localImageChecksum: serving?.localImageChecksum,
      provisionIp: serving?.provisionIp,
    }),
    reportFailure: withOutcome,
  });
