import { digest } from '@plinth/api-kubernetes';
import { scriptsFor, withUsersFiles } from '../config/files';
import { toHttpdConfig } from '../config/httpd';
import { mergeSections, toOsloConfig } from '../config/oslo';
import { connectionFiles, connectionUrl, type DatabaseConnection } from '../database/connection';
import { hostOf } from '../exposure';
import { saltOf } from '../passwords';
import type { Login } from '../registration/login';
import type { JobSetting } from '../release/jobs';
import { servesTls, tlsContent } from '../tls';
import { launch, limitedRetries, type Mounts, podSpec, SLEEP } from '../workload/pod';
import type { Configuration } from './hooks';
import type { ServiceInputs } from './inputs';
import type { Subject } from './subject';

const WSGI_PROCESSES = 3;

/** The files that a service's pods mount, and the digest that restarts them. `login` is for a registered service. */
export function renderFiles(
  inputs: ServiceInputs,
  configuration: Configuration,
  connection: DatabaseConnection,
  login: Login | undefined,
) {
  const { api, subject, exposures } = inputs;
  const { profile } = subject;
  const { liveSections = {}, httpd, restartOn = [] } = configuration;
  const sections = mergeSections(
    {
      DEFAULT: { use_stderr: true },
      [profile.databaseSection]: { connection: connectionUrl(connection), max_retries: -1 },
    },
    configuration.sections,
    login?.sections ?? {},
  );
  const main = `${profile.name}.conf`;
  const jobFiles = withUsersFiles(subject, {
    ...configuration.files,
    [main]: toOsloConfig(mergeSections(sections, liveSections)),
    'httpd.conf': toHttpdConfig(profile, {
      hosts: exposures.map((exposure) => [exposure.endpoint, hostOf(api, exposure)]),
      tls: servesTls(api.spec),
      processes: httpd?.processes ?? WSGI_PROCESSES,
      timeoutSeconds: api.spec.apiTimeout,
      files: httpd?.files,
    }),
    ...connectionFiles(subject, connection),
  });
  const files = { ...configuration.server?.defaultFiles, ...jobFiles };
  const scripts = scriptsFor(subject);
  const readAtStart = { ...files, [main]: toOsloConfig(sections) };
  const inputHash = digest([
    saltOf(inputs.secret),
    ...restartOn,
    readAtStart,
    scripts,
    tlsContent(inputs.tls),
  ]);
  return { files, jobFiles, scripts, inputHash };
}

/** Makes the pod of a Job, which gives `args` to the launcher. */
export const jobPods =
  (subject: Subject, mounts: Mounts): JobSetting['podFor'] =>
  (name, image, args, { asleep, env = [] } = {}) => {
    const command = asleep ? SLEEP : launch(subject, ...args);
    const retries = limitedRetries(subject.profile.databaseSection);
    return podSpec(subject, { name, image, command, env: [...retries, ...env] }, mounts);
  };
