import { KeystoneApi, KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { ConfigMap, CronJob, Deployment } from '@plinth/api-kubernetes';
import { Memcached, Route, TransportUrl } from '@plinth/api-openstack';
import { identityClients } from '@plinth/keystone-client';
import { Monitor, MONITOR_FLAGS, POD_RULE, servingGauges, usesOf } from '@plinth/openstack';
import { type App, UsageError, type Use } from '@plinth/runtime';
import { apiController } from './api/controller';
import { KEYSTONE } from './api/profile';
import {
  APPLICATION_CREDENTIAL_USES,
  applicationCredentialController,
} from './application-credential/controller';
import { BIND } from './ldap/plan';
import { endpointController } from './catalog/endpoint';
import { serviceController } from './catalog/service';
import { rotationGauge } from './keys/metrics';

const INITIAL_IMAGE = 'quay.io/podified-antelope-centos9/openstack-keystone:current-podified';
const DEFAULT_CHECK_SECONDS = '60';
/** How long after a missed check a namespace's token and administrator's password are forgotten. */
const CLIENT_GRACE_MS = 300_000;

export const keystone: App = {
  name: 'keystone',
  summary: 'runs Keystone, and keeps its keys and its catalog',
  flags: {
    'default-image': {
      value: 'image',
      description: 'The image of every KeystoneAPI that names none, whatever it has run so far',
      aliases: ['RELATED_IMAGE_KEYSTONE_API_IMAGE_URL_DEFAULT'],
    },
    'initial-image': {
      value: 'image',
      description: 'The image that a new KeystoneAPI starts with if it names none',
      default: INITIAL_IMAGE,
    },
    ...MONITOR_FLAGS,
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
    const monitor = new Monitor(flags);
    const images = {
      given: flags.get('default-image') || undefined,
      initial: flags.get('initial-image') || INITIAL_IMAGE,
    };
    const checkMs = Number(seconds) * 1000;
    const catalog = { clientFor: identityClients(monitor.http, checkMs + CLIENT_GRACE_MS), checkMs };
    return {
      controllers: [
        apiController(images, monitor),
        serviceController(catalog),
        endpointController(catalog),
        applicationCredentialController(catalog),
      ],
      gauges: [rotationGauge(), ...servingGauges(KEYSTONE, [BIND.condition])],
      grants: [POD_RULE],
      uses: [
        { kind: KeystoneService, writes: ['finalizers'] },
        { kind: KeystoneEndpoint },
        ...APPLICATION_CREDENTIAL_USES,
        ...usesOf(KEYSTONE, [
          { kind: KeystoneApi, writes: ['finalizers'] },
          { kind: ConfigMap, writes: ['apply', 'delete'] },
          { kind: Deployment, writes: ['delete'] },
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
