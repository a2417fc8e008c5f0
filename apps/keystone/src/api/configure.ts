import { digest } from '@plinth/api-kubernetes';
import { summarize } from '@plinth/conditions';
import { isOutcome, planDatabase, readValue, saltOf, textOf, tlsContent, type Urls } from '@plinth/openstack';
import { keyCountOf } from '../keys/schedule';
import { planCache } from './cache';
import { specProblems } from './check-input';
import { renderConfig, renderScripts } from './config';
import { renderCustomHttpd } from './custom-httpd';
import type { Inputs } from './gather';
import { planNotifications, secretsIn } from './notifications';
import { adminOf } from './profile';
import { renderRealms } from './realms';

/** Works out the pods' files, and what they rest on. The files hold once all of that is ready. */
export function configure(inputs: Inputs, urls: Urls) {
  const { api, subject } = inputs;
  const given = readValue(api.spec.secret, inputs.secret, adminOf(api).passwordKey, 'environment');
  const password = textOf(given);
  const database = planDatabase(subject, inputs.database);
  const { connection } = database;
  const cache = planCache(inputs);
  const notifications = planNotifications(inputs);
  const httpd = renderCustomHttpd(inputs, { urls, connection, notifications });
  const realms = renderRealms(inputs);
  const settings = {
    connection,
    sections: { cache: cache.options, ...notifications.sections },
    files: { ...httpd.files, ...realms.files },
  };
  const { files, withoutKeyCount } = renderConfig(inputs, settings, keyCountOf(api));
  const scripts = renderScripts(inputs);
  const problems = specProblems(inputs, Object.keys(settings.files));
  return {
    password,
    database,
    cache,
    notifications,
    realms,
    scripts,
    isSpecValid: problems.length === 0,
    input: summarize([...problems, ...(isOutcome(given) ? [given] : []), database.input, realms.outcome]),
    // Apart from the rest of the input, as a template may rest on the database and the cache.
    templates: httpd.outcome,
    files,
    // Neither the keys nor their number: pods follow those without a restart.
    inputHash: digest([saltOf(inputs.secret), password, withoutKeyCount, scripts, tlsContent(inputs.tls)]),
    secrets: [password, connection.password, ...secretsIn(notifications.url)],
  };
}
