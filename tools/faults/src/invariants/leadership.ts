import { isRecord, parsedJson } from '@plinth/api-kubernetes';

/** Follows who holds the Lease of one shard, and notes each write of another replica. */
export class ShardHolders {
  readonly violations: string[] = [];
  /** Called when the shard has passed to another replica. */
  onHandover: () => void = () => undefined;
  private holder: string | undefined;
  private lastHolder: string | undefined;
  private version = 0;
  /** The first replica to write an identity into a Lease is its owner. */
  private readonly owners = new Map<unknown, string>();

  constructor(readonly lease: string) {}

  leaseWritten(replica: string, reply: string): void {
    const lease = parsedJson(reply);
    if (!isRecord(lease) || !isRecord(lease.metadata) || !isRecord(lease.spec)) return;
    const { holderIdentity } = lease.spec;
    if (holderIdentity && !this.owners.has(holderIdentity)) this.owners.set(holderIdentity, replica);
    if (lease.metadata.name !== this.lease || Number(lease.metadata.resourceVersion) < this.version) return;
    this.version = Number(lease.metadata.resourceVersion);
    this.holder = this.owners.get(holderIdentity);
    if (this.holder && this.lastHolder && this.holder !== this.lastHolder) this.onHandover();
    this.lastHolder = this.holder ?? this.lastHolder;
  }

  wrote(replica: string, request: string): void {
    if (replica !== this.holder)
      this.violations.push(`a replica that does not hold the Lease sent ${request}`);
  }
}
