import { digest } from '@plinth/api-kubernetes';
import { type Files, withUsersFiles } from '../config/files';
import { toHttpdConfig } from '../config/httpd';
import { mergeSections, toOsloConfig } from '../config/oslo';
import { freeze, type Revision } from '../config/revision';
import { connectionFiles, connectionUrl, type DatabaseConnection } from '../database/connection';
import { hostOf } from '../exposure';
import { saltOf } from '../passwords';
import type { Login } from '../registration/login';
import type { JobSetting } from '../release/jobs';
import { releaseOf } from '../release/path';
import { buildIn, recordIn } from '../release/record';
import { scriptsFor } from '../scripts';
import { servesTls, tlsContent } from '../tls';
import { apiLabelsOf } from '../workload/deployment';
import { expectedRelease, launch, limitedRetries, type Mounts, podSpec, SLEEP } from '../workload/pod';
import { resourcesFor } from '../workload/resources';
import { jobSchedulingRules } from '../workload/topology';
import type { Configuration } from './hooks';
import type { ServiceInputs } from './inputs';

const WSGI_PROCESSES = 3;

interface Parts {
  readonly connection: DatabaseConnection;
  /** For a registered service. */
  readonly login: Login | undefined;
  /** From `customServiceConfigSecrets`. */
  readonly custom: Files;
}

export interface Rendered {
  readonly revision: Revision;
  /** A digest of all that the pods read at their start. */
  readonly inputHash: string;
  /** The workers of all endpoints together. */
  readonly processes: number;
}

/** The files that a service's pods mount, and the digest that restarts them. */
export function renderFiles(
  inputs: ServiceInputs,
  configuration: Configuration,
  { connection, login, custom }: Parts,
): Rendered {
  const { api, subject, exposures } = inputs;
  const { profile } = subject;
  const { liveSections = {}, httpd, restartOn = [] } = configuration;
  const sections = mergeSections(
    {
      DEFAULT: { use_stderr: true },
      // Behind a route that ends TLS, the links in a reply would otherwise say http.
      oslo_middleware: { enable_proxy_headers_parsing: true },
      [profile.databaseSection]: { connection: connectionUrl(connection), max_retries: -1 },
    },
    configuration.sections,
    login?.sections ?? {},
  );
  const main = `${profile.name}.conf`;
  const processes = httpd?.processes ?? WSGI_PROCESSES;
  const generated = withUsersFiles(subject, {
    ...configuration.files,
    ...custom,
    [main]: toOsloConfig(mergeSections(sections, liveSections)),
    'httpd.conf': toHttpdConfig(profile, {
      hosts: exposures.map((exposure) => [exposure.endpoint, hostOf(api, exposure)]),
      tls: servesTls(api.spec),
      processes,
      timeoutSeconds: api.spec.apiTimeout,
      files: httpd?.files,
    }),
    ...connectionFiles(subject, connection),
  });
  const files = { ...configuration.defaultFiles, ...generated };
  const readAtStart = { ...files, [main]: toOsloConfig(sections) };
  const salt = saltOf(inputs.secret);
  const revision = {
    config: freeze(subject, 'config-data', files, [salt, readAtStart]),
    scripts: freeze(subject, 'scripts', scriptsFor(profile)),
  };
  const inputHash = digest([
    salt,
    restartOn,
    [revision.config.name, revision.scripts.name],
    tlsContent(inputs.tls),
    recordIn(inputs.release.record).renewed,
    // Keystone's middleware keeps its token until it expires, even if a new schema does not have its user.
    ...[inputs.catalog?.keystone?.status?.hash?.renewed].filter(Boolean),
  ]);
  return { revision, inputHash, processes: processes * exposures.length };
}

/** The release that the image had when it was looked up. */
export function releaseOfImage({ release }: ServiceInputs, image: string): number | undefined {
  const build = buildIn(recordIn(release.record), image);
  return build && releaseOf(build);
}

/** Makes the pod of a Job, which gives `args` to the launcher. */
export const jobPods =
  (inputs: ServiceInputs, mounts: Mounts): JobSetting['podFor'] =>
  (name, image, args, { asleep, env = [] } = {}) => {
    const { subject, deployment } = inputs;
    const container = {
      name,
      image,
      command: asleep ? SLEEP : launch(subject, ...args),
      env: [
        ...limitedRetries(subject.profile.databaseSection),
        ...expectedRelease(releaseOfImage(inputs, image)),
        ...env,
      ],
      resources: { ...resourcesFor(subject, 2), claims: undefined },
    };
    return {
      ...podSpec(subject, container, mounts),
      ...jobSchedulingRules(subject, apiLabelsOf(subject, deployment)),
    };
  };
