import type { Files } from '../config/files';
import type { Profile } from '../service/subject';
import { CERTIFICATES } from './certificates';
import { DATABASE, SCHEMA } from './database';
import { LAUNCHER } from './launcher';
import { API_ENTRY, HEALTH, METRICS, MONITOR_ENTRY, WSGI } from './monitor';
import { RUN, SERVICE } from './run';
import { OPTIONS, START } from './start';

/** What runs in a service's pods beside the service. It needs Python 3.9, and only libraries that the service has. */
export function scriptsFor(profile: Profile): Files {
  const {
    name,
    distribution,
    wsgi,
    databaseSection,
    schema,
    trial,
    checkPath,
    freeOptions = [],
    scripts,
  } = profile;
  const checks = ['health', ...Object.keys(scripts ?? {})];
  const modules = {
    service: SERVICE,
    run: RUN,
    certificates: CERTIFICATES,
    database: DATABASE,
    schema: SCHEMA,
    start: START,
    options: OPTIONS,
    wsgi: WSGI,
    metrics: METRICS,
    health: HEALTH,
    ...scripts,
  };
  const constants = {
    name,
    distribution,
    wsgi,
    databaseSection,
    schema,
    trial,
    checkPath,
    freeOptions,
    checks,
  };
  return {
    'launch.sh': LAUNCHER,
    'profile.json': JSON.stringify(constants),
    [`${name}.wsgi`]: API_ENTRY,
    'monitor.wsgi': MONITOR_ENTRY,
    ...Object.fromEntries(Object.entries(modules).map(([module, text]) => [`plinth_${module}.py`, text])),
  };
}
