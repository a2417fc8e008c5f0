import { ProvisionServer } from '@plinth/api-director';
import { nameOf } from '@plinth/api-kubernetes';
import type { HostImage } from '@plinth/api-machines';
import { awaiting, invalidField, isReady, type Result, stalled, waiting } from '@plinth/conditions';
import type { Inputs } from './gather';

const withChecksum = (url: string, checksum: string | undefined): HostImage =>
  checksum
    ? { url, checksum, checksumType: checksum.length === 64 ? 'sha256' : 'sha512' }
    : { url, checksum: `${url}.md5sum` };

/** The image for the machines whose deploy has not begun. */
export function imageOf({
  set,
  provisionServer: server,
}: Pick<Inputs, 'set' | 'provisionServer'>): Result<HostImage> {
  const { baseImageUrl, provisionServerName: name = '' } = set.spec;
  const stated = set.spec.baseImageChecksum?.toLowerCase();
  const field = 'spec.provisionServerName';
  // A registry gives the image's checksum itself, and metal3 refuses another.
  if (!server && baseImageUrl?.startsWith('oci://'))
    return stated
      ? {
          problem: invalidField(
            'spec.baseImageChecksum',
            'an oci:// image takes none',
            'put a digest in the URL instead',
          ),
        }
      : { value: { url: baseImageUrl } };
  if (!server && baseImageUrl) return { value: withChecksum(baseImageUrl, stated) };
  if (!server)
    return {
      problem: waiting('OpenStackProvisionServerNotFound', `${ProvisionServer.kind} ${name} does not exist`, {
        remedy: 'create it, or set baseImageUrl to an image that the hosts can reach',
        field,
        awaited: { kind: ProvisionServer.kind, name },
      }),
    };

  const awaited = awaiting(server);
  const { localImageUrl, localImageChecksum, observedGeneration } = server.status ?? {};
  // The original reports no generation, and sets the URL only while it serves.
  if (!localImageUrl || (observedGeneration !== undefined && !isReady(server)))
    return {
      problem: waiting('OpenStackProvisionServerNotReady', `${nameOf(server)} does not serve its image yet`, {
        remedy: 'see its status',
        field,
        awaited,
      }),
    };
  if (stated?.length === 64 && localImageChecksum && stated !== localImageChecksum)
    return {
      problem: stalled(
        'ChecksumMismatch',
        `the image of ${nameOf(server)} has the SHA-256 ${localImageChecksum}`,
        {
          remedy: "correct baseImageChecksum, or the server's baseImageUrl",
          field: 'spec.baseImageChecksum',
          awaited,
        },
      ),
    };
  return { value: withChecksum(localImageUrl, stated || localImageChecksum) };
}
