import type { Container } from '@plinth/api-kubernetes';
import type { ProbeOverride, ProbeOverrides } from '@plinth/api-openstack';
import type { Outcome } from '@plinth/conditions';
import { invalidSpec } from '../outcomes';
import type { Subject } from '../service/subject';
import { servesTls } from '../tls';
import { MONITOR_PORT } from './pod';

export const probeProblems = (overrides: ProbeOverrides = {}): Outcome[] =>
  Object.entries(overrides)
    .filter(([, probe]) => probe.type === 'Exec' && !probe.command?.length)
    .map(([name]) => `spec.override.probes.${name}`)
    .map((field) => invalidSpec(field, `${field} has the type Exec, and needs a command`));

/** The probes and ports of an API container. With `asleep`, nothing serves and the probes pass regardless. */
export function serving(
  { profile, owner }: Subject,
  asleep: boolean,
  overrides: ProbeOverrides = {},
): Partial<Container> {
  function probe(defaults: ProbeOverride, override: ProbeOverride = {}) {
    const { type, command, path, port, scheme, ...timing } = { ...defaults, ...override };
    if (asleep || type === 'Exec') return { ...timing, exec: { command: asleep ? ['/bin/true'] : command } };
    const httpGet = {
      path: path || profile.probePath,
      port: port ?? profile.port,
      scheme: scheme || (servesTls(owner.spec) ? 'HTTPS' : 'HTTP'),
    };
    return { ...timing, httpGet };
  }
  const steady = { initialDelaySeconds: 5, periodSeconds: 30, timeoutSeconds: 30 };
  return {
    ports: [
      { name: 'api', containerPort: profile.port, protocol: 'TCP' },
      { name: 'metrics', containerPort: MONITOR_PORT, protocol: 'TCP' },
    ],
    // Without it, a pod that misses its first probe would wait 30 s for the next.
    startupProbe: probe(
      { periodSeconds: 1, timeoutSeconds: 30, failureThreshold: 300 },
      overrides.startupProbes,
    ),
    livenessProbe: probe(steady, overrides.livenessProbes),
    readinessProbe: probe(steady, overrides.readinessProbes),
    // Nodes take a moment to stop sending requests to a pod that is going.
    lifecycle: { preStop: { sleep: { seconds: 5 } } },
  };
}
