import type { Container } from '@plinth/api-kubernetes';
import type { Subject } from '../service/subject';

/** About what one Python process takes once it has loaded a service. */
const PROCESS_MEBIBYTES = 120;

const quantities = (amounts: Record<string, string | number> = {}) =>
  Object.fromEntries(Object.entries(amounts).map(([resource, amount]) => [resource, String(amount)]));

/** The spec's resources, with a request for CPU and memory where it has none. Kubernetes takes a limit for the request. */
export function resourcesFor({ owner }: Subject, processes: number): Container['resources'] {
  const { limits, requests, claims } = owner.spec.resources ?? {};
  const usual = Object.entries({ cpu: '100m', memory: `${processes * PROCESS_MEBIBYTES}Mi` });
  const missing = usual.filter(([resource]) => limits?.[resource] === undefined);
  return {
    claims,
    limits: limits && quantities(limits),
    requests: { ...Object.fromEntries(missing), ...quantities(requests) },
  };
}
