import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { ConfigMap, CronJob, Deployment, Secret } from '@plinth/api-kubernetes';
import { Memcached, Route, TransportUrl } from '@plinth/api-openstack';
import { createHttp, identityClients, parseResolve } from '@plinth/keystone-client';
import { POD_RULE, usesOf } from '@plinth/openstack';
import { type App, UsageError, type Use } from '@plinth/runtime';
import { apiController } from './api/controller';
import { KEYSTONE } from './api/profile';
import {
  APPLICATION_CREDENTIAL_USES,
  applicationCredentialController,
} from './application-credential/controller';
import { endpointController } from './catalog/endpoint';
import { serviceController } from './catalog/service';
import { rotationGauge } from './keys/metrics';

const DEFAULT_IMAGE = 'quay.io/podified-antelope-centos9/openstack-keystone:current-podified';
const DEFAULT_CHECK_SECONDS = '60';
/** How long after a missed check a namespace's token and administrator's password are forgotten. */
const CLIENT_GRACE_MS = 300_000;

export const keystone: App = {
  name: 'keystone',
  summary: 'runs Keystone, and keeps its keys and its catalog',
  predecessors: ['manager'],
  flags: {
    'default-image': {
      value: 'image',
      description: 'The image of a KeystoneAPI that names none',
      default: DEFAULT_IMAGE,
      aliases: ['RELATED_IMAGE_KEYSTONE_API_IMAGE_URL_DEFAULT'],
    },
    resolve: {
      value: 'name:port=host:port',
      description: 'Where to dial a Service or a pod from outside the cluster; commas separate several',
    },
    'catalog-check-seconds': {
      value: 'n',
      description: "How often Keystone's catalog is compared with its objects",
      default: DEFAULT_CHECK_SECONDS,
    },
  },
  assemble(flags) {
    const seconds = flags.get('catalog-check-seconds') ?? DEFAULT_CHECK_SECONDS;
    if (!/^[1-9]\d{0,5}$/.test(seconds))
      throw new UsageError(`--catalog-check-seconds must be a whole number above 0, not "${seconds}"`);
    const http = createHttp(parseResolve(flags.get('resolve') ?? ''));
    const checkMs = Number(seconds) * 1000;
    const catalog = { clientFor: identityClients(http, checkMs + CLIENT_GRACE_MS), checkMs };
    return {
      controllers: [
        apiController({ http, defaultImage: flags.get('default-image') ?? DEFAULT_IMAGE }),
        serviceController(catalog),
        endpointController(catalog),
        applicationCredentialController(catalog),
      ],
      gauges: [rotationGauge()],
      grants: [POD_RULE],
      uses: [
        { kind: KeystoneService, writes: ['finalizers'] },
        { kind: KeystoneEndpoint, addedStatus: ['formerIDs'] },
        ...APPLICATION_CREDENTIAL_USES,
        ...usesOf(KEYSTONE, [
          { kind: KeystoneApi, writes: ['finalizers'] },
          { kind: ConfigMap, writes: ['apply', 'delete'] },
          { kind: Deployment, writes: ['delete'] },
          { kind: Secret, writes: ['delete'] },
        ]),
        ...[CronJob, Route, TransportUrl].map((kind): Use => ({
          kind,
          writes: ['apply', 'delete'],
          onDemand: true,
        })),
        { kind: Memcached, writes: ['finalizers'] },
      ],
    };
  },
};
