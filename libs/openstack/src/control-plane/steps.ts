import { partOf } from '../conditions';
import type { Profile } from '../service/subject';
import { type Texts, textsFor } from '../texts';

/** The two conditions of a section, as the original names them. */
export const sectionConditions = ({ kind: { kind } }: Profile) => ({
  api: `OpenStackControlPlane${kind}Ready`,
  exposure: `OpenStackControlPlaneExpose${kind}Ready`,
});

export function sectionSteps(profile: Profile) {
  const { api, exposure } = sectionConditions(profile);
  return {
    version: partOf(api, 'version'),
    authorities: partOf(api, 'authorities'),
    bundle: partOf(api, 'bundle'),
    certificates: partOf(api, 'certificates'),
    ingress: { id: exposure },
    unusedIngress: partOf(api, 'unused-ingress'),
    api: { id: api },
    issued: partOf(api, 'issued'),
    unusedCertificates: partOf(api, 'unused-certificates'),
    removal: partOf(api, 'removal'),
  };
}

export function sectionTexts(profile: Profile): Map<string, Texts> {
  const { api, exposure } = sectionConditions(profile);
  const { name, kind } = profile;
  const service = `${name}-public`;
  return new Map([
    [
      api,
      textsFor(
        `OpenStackControlPlane ${kind.kind}`,
        'not started',
        'in progress',
        'completed',
        'error occured',
      ),
    ],
    [
      exposure,
      textsFor(
        `OpenStackControlPlane ${name}`,
        `exposing service ${service} not started`,
        `exposing service ${service} in progress`,
        'service exposed',
        `exposing service via route ${service} error occured`,
      ),
    ],
  ]);
}
