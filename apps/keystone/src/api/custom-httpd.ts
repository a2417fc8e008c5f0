import { Secret, sortedEntries } from '@plinth/api-kubernetes';
import { done, type Outcome, problemsIn, type Result, summarize } from '@plinth/conditions';
import {
  absent,
  connectionUrl,
  CUSTOM_HTTPD_PREFIX,
  type Files,
  hostOf,
  invalidSecret,
  PATHS,
  servesTls,
  type Surroundings,
} from '@plinth/openstack';
import { withoutSecrets } from '@plinth/runtime';
import { Budget, go, LIMITS, parseTemplate, TemplateError, type Value } from '@plinth/templating';
import { keyCountOf } from '../keys/schedule';
import { cacheServers } from './cache';
import type { Inputs } from './inputs';
import { type Notifications, secretsIn } from './notifications';

interface TemplateContext extends Surroundings {
  readonly notifications: Notifications;
}

/** The files share a Secret with the rest of the configuration, and a Secret holds 1 MiB. */
const MAX_BYTES = 256 * 1024;
const MAX_KEY_LENGTH = 253 - CUSTOM_HTTPD_PREFIX.length;

/** The names are those that keystone-operator gives its templates. */
function templateData(inputs: Inputs, { urls, connection, notifications }: TemplateContext): Value {
  const { api, subject, exposures } = inputs;
  const { apiTimeout, httpdCustomization, enableSecureRBAC } = api.spec;
  const tls = servesTls(api.spec);
  const cache = cacheServers(inputs);
  const hosts = exposures.map((exposure) => {
    const folder = PATHS.certificate(exposure.endpoint);
    const host = go.anyMap({
      ServerName: go.string(hostOf(subject.owner, exposure)),
      TLS: tls,
      Override: true,
      ...(tls && {
        SSLCertificateFile: go.string(`${folder}/tls.crt`),
        SSLCertificateKeyFile: go.string(`${folder}/tls.key`),
      }),
    });
    return [exposure.endpoint, host] as const;
  });
  return go.anyMap({
    KeystoneEndpointPublic: go.string(urls.public),
    KeystoneEndpointInternal: go.string(urls.internal),
    VHosts: go.anyMap(Object.fromEntries(hosts)),
    TimeOut: go.int(apiTimeout),
    ProcessNumber: go.int(httpdCustomization.processNumber),
    EnableSecureRBAC: enableSecureRBAC,
    FernetMaxActiveKeys: go.int(keyCountOf(api)),
    MemcachedServers: go.string(cache.plain.join()),
    MemcachedServersWithInet: go.string(cache.withInet.join()),
    MemcachedTLS: cache.hasTls,
    DatabaseConnection: go.string(connectionUrl(connection)),
    TransportURL: go.string(notifications.url),
    QuorumQueues: notifications.hasQuorumQueues,
  });
}

/** The user's directives for each virtual host, from the Go templates in `customConfigSecret`. */
export function renderCustomHttpd(
  inputs: Inputs,
  around: TemplateContext,
): { files: Files; outcome: Outcome } {
  const name = inputs.api.spec.httpdCustomization.customConfigSecret;
  if (!name) return { files: {}, outcome: done };
  if (!inputs.httpdSecret) {
    const remedy = 'create it, or remove spec.httpdCustomization.customConfigSecret';
    return { files: {}, outcome: absent(Secret, name, remedy) };
  }
  const refusal = (cause: string) => ({
    problem: invalidSecret(name, `Secret ${name}: ${cause}`, 'correct it'),
  });
  const budget = new Budget(LIMITS.steps, 'all the templates');

  function render(key: string, encoded: string): Result<string> {
    if (key.length > MAX_KEY_LENGTH) return refusal(`a key is longer than ${MAX_KEY_LENGTH} characters`);
    try {
      const template = parseTemplate(key, Buffer.from(encoded, 'base64'), (reason) =>
        withoutSecrets(reason, secretsIn(around.notifications.url)),
      );
      const text = template.render(templateData(inputs, around), budget).toString();
      const line = text.split('\n').findIndex((each) => each.includes('<no value>')) + 1;
      return line > 0
        ? refusal(`line ${line} of what ${key} gives comes from a name that has no value`)
        : { value: text };
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      return refusal(error.message);
    }
  }

  const rendered = sortedEntries(inputs.httpdSecret.data).map(([key, encoded]) => ({
    file: CUSTOM_HTTPD_PREFIX + key,
    text: render(key, encoded),
  }));
  const texts = rendered.flatMap(({ file, text }) => (text.problem ? [] : [[file, text.value] as const]));
  const bytes = texts.reduce((sum, [, text]) => sum + Buffer.byteLength(text), 0);
  return {
    files: Object.fromEntries(texts),
    outcome: summarize(
      problemsIn(
        ...rendered.map(({ text }) => text),
        ...(bytes > MAX_BYTES ? [refusal(`its templates give more than ${MAX_BYTES} bytes`)] : []),
      ),
    ),
  };
}
