import { Certificate } from '@plinth/api-openstack';
import { done, findCondition, type Outcome, waiting } from '@plinth/conditions';

export const awaitingIssue = (name: string, cause?: string): Outcome =>
  waiting(
    'WaitingForCertificate',
    `cert-manager has not issued Certificate ${name} yet${cause ? `: ${cause}` : ''}`,
    { awaited: { kind: Certificate.kind, name } },
  );

/** Whether cert-manager has issued the Certificate as it is now. */
export function issuanceOf(name: string, certificate: Certificate | undefined): Outcome {
  const said = findCondition(certificate?.status?.conditions, 'Ready');
  const isCurrent =
    (said?.observedGeneration ?? certificate?.metadata.generation) === certificate?.metadata.generation;
  return said?.status === 'True' && isCurrent
    ? done
    : awaitingIssue(name, isCurrent ? said?.message : undefined);
}
